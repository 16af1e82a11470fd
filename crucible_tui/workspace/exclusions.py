"""The files that a review does not send to a model, known by their names."""

from __future__ import annotations

import re

from crucible_tui.core.targets import Reason

_SECRET = re.compile(
    r"""(?:^|/)(?:
        \.env(?:[._-][^/]*)? | \.envrc | \.dev\.vars | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?
      | [._]netrc | \.npmrc | \.pypirc | \.pgpass | \.my\.cnf | \.htpasswd | \.git-credentials
      | \.?(?:secrets?|credentials)(?:\.[\w-]+)?\.(?:json|ya?ml|toml|ini|xml|txt|properties)
      | \.?credentials | \.secrets? | kubeconfig | \.kube/config | \.docker/config\.json
      | (?:client[_-]secret|service[_-]?account)[^/]*\.json
      | [^/]*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars(?:\.json)?|tfstate)
    )(?:\.(?:bak|backup|old|orig)|~)?$""",
    re.VERBOSE,
)
_EXAMPLE = re.compile(r"(?:^|[._-])(?:example|sample|template|dist)(?:\.\w+)?$")
_LOCK = re.compile(
    r".*\.(?:lock|lockb|lockfile)|.*[.-]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json"
    r"|go(?:\.work)?\.sum|package\.resolved|pylock(?:\..+)?\.toml"
)


def reason_to_leave_out(path: str) -> Reason | None:
    name = path.lower().rpartition("/")[2]
    if _SECRET.search(path.lower()) and not _EXAMPLE.search(name):
        return "secret"
    return "lock" if _LOCK.fullmatch(name) else None
