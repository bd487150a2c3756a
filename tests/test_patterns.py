import gc
import importlib
import pkgutil
import re

import pytest

import dsh_handoff
from dsh_handoff.patterns import lazy_pattern


def test_it_keeps_its_flags_and_is_compiled_only_when_used():
    assert lazy_pattern("b+", re.IGNORECASE).findall("aBb") == ["Bb"]
    broken = lazy_pattern("(")
    with pytest.raises(re.error):
        broken.search("")


def test_every_pattern_of_the_product_compiles():
    for module in pkgutil.walk_packages(dsh_handoff.__path__, "dsh_handoff."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    kind = type(lazy_pattern(""))
    patterns = [found for found in gc.get_objects() if type(found) is kind and found.pattern != "("]
    assert len(patterns) > 300
    assert all(pattern.groups >= 0 for pattern in patterns)
