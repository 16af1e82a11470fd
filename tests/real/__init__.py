"""Tests on fresh copies of real agents and servers. They run only with CRUCIBLE_REAL_PROGRAMS=1."""
