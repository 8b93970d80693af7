"""A method's identity follows all that it reads, and nothing that cannot change its results."""

import importlib.util
import itertools
import subprocess
import sys

import pytest

from difkit.simulation.identity import describe_method

HEAD = "import functools, types, numpy as np, pandas as pd\n"


@pytest.fixture
def identity(tmp_path):
    """The identity of the `method` that some source defines."""
    numbers = itertools.count()

    def of(source):
        path = tmp_path / f"own{next(numbers)}.py"
        path.write_bytes((HEAD + source).encode())
        spec = importlib.util.spec_from_file_location("own", path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return describe_method(module.method)["parts"]

    return of


@pytest.mark.parametrize(
    "source",
    [
        "def method(data): return data + ?",
        "def method(data, k=[?]): return k",
        "K = [0, ?]\ndef method(data): return sum(k for k in K)",
        "K = {'a': {?}}\ndef method(data): return [K for _ in data]",
        "K = np.zeros(5000); K[2500] = ?\ndef method(data): return K",
        "K = np.array(['a?'])\ndef method(data): return K",
        "K = pd.DataFrame({'a': np.arange(500) == 250 + ?})\ndef method(data): return K",
        "K = types.SimpleNamespace(a=np.arange(5000) == 2500 + ?)\ndef method(data): return K.a",
        "K = [?]; K.append(K)\ndef method(data): K.append(1); return K[0]",
        "K = ?\n@functools.cache\ndef helper(): return K or helper()\nmethod = lambda d: helper()",
        "def make(k): return lambda data: k\nmethod = make([?])",
        "method = functools.partial(print, end=np.arange(5000) == 2500 + ?)",
        "class Own:\n    def __call__(self, data): return ?\nmethod = Own()",
        "class Own:\n    def run(self, data): return self.k\no = Own(); o.k = [?]; method = o.run",
        "config = types.ModuleType('config'); config.K = ?\ndef method(data): return config.K",
        "def twice(f): return functools.wraps(f)(lambda d: ? * f(d))\nmethod = twice(np.mean)",
        "first, method, last = lambda d: 0, lambda d: ?, lambda d: 0",
        "method = (lambda k: lambda d: ?)(0)",
        "exec('def method(data): return data + ?')",
    ],
)
def test_a_change_anywhere_is_noticed(identity, source):
    one, two = (source.replace("?", number) for number in "12")
    assert identity(one) == identity(one) != identity(two)


@pytest.mark.parametrize(
    ("one", "two"),
    [
        (
            "def method(data): return data + 1",
            '# Why.\r\n\r\ndef method(data):\r\n    """What."""\r\n    return (data+1)  # how\r\n',
        ),
        ("method, n = lambda d: d, 100", "other, method, n = lambda d: 0, lambda d: d, 200"),
        ("answers = 1\nmethod = lambda d: d.answers", "answers = 2\nmethod = lambda d: d.answers"),
        ("log = []\ndef method(d): log.append(d)", "log = [1]\ndef method(d): log.append(d)"),
    ],
)
def test_layout_neighbours_and_logs_change_nothing(identity, one, two):
    assert identity(one) == identity(two)


def test_the_identity_is_the_same_on_every_python_and_in_every_process():
    """With -OO the bytecode has no assert, and sets come in another order in each process."""
    script = (
        "from difkit.simulation.identity import describe_method\n"
        "K = {'a', 'b', 'c', 0.1}\n"
        "def method(data): assert data; return [f'{k!r}' for k in K if k in {'a', 'x'}]\n"
        "print(*describe_method(method)['parts'].values())"
    )
    printed = subprocess.check_output([sys.executable, "-OO", "-c", script], text=True)
    assert printed.split() == ["f3806cdf7bbc963a", "6d9695b0f6f0de8c", "47cd71b09be2e39d"]
