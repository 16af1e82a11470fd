"""A logged debate with Rich markup in everything that came from outside."""

from tests.support.bench import HOSTILE
from tests.support.stand_in import Handler


class _Rude(Handler):
    def _send(self, status, body):
        super()._send(status, {"error": {"message": f"error {HOSTILE}"}})


def hostile_debate(bench):
    bench.provider.RequestHandlerClass = _Rude
    bench.write("personas/optimist.toml", f'name = "name {HOSTILE}"')
    bench.script("optimist", text=f"reply {HOSTILE}")
    bench.script("critic", fault="401")
    ruling = {"verdict": "REJECT", "reasoning": f"ruling {HOSTILE}", "prediction": HOSTILE}
    bench.script("verdict", json=ruling)
    return bench.run("debate", f"ask {HOSTILE}", "--mode", "quick", "--log")
