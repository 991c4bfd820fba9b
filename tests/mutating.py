"""Values of the right kind at the edge of their range, and documents with one of them put in."""

import copy

from hypothesis import strategies as st

AWKWARD = {
    int: [0, -1, 2**31, 2**63, -(2**63) - 1, 10**400],
    float: [0.0, -1.0, 5e-324, 1e308, -1e308, 1e10, "NaN"],
    str: [
        "",
        " ",
        "\0",
        "\ud800",
        "İß²\u202e😀\r\n",
        "%s{0}<a>'\"\\",
        "9999-12-31",
        "0001-01-01",
        "x" * 5000,
    ],
    list: [[], [[]], [None]],
    dict: [{}, [], None],
}
ANY_AWKWARD = [True, *(value for values in AWKWARD.values() for value in values)]


def places(document, path=()):
    """The path and value of each part. A list's first item stands for the rest."""
    yield path, document
    if isinstance(document, dict | list):
        for key in document if isinstance(document, dict) else range(len(document[:1])):
            yield from places(document[key], (*path, key))


def replaced(document, path, value):
    if not path:
        return value
    changed = copy.copy(document)
    changed[path[0]] = replaced(document[path[0]], path[1:], value)
    return changed


def awkward_copies(document):
    for path, value in places(document):
        for other in AWKWARD.get(type(value), ()):
            yield replaced(document, path, other)


def changed_documents(document):
    """With any awkward value in any one place."""
    paths = st.sampled_from([path for path, _ in places(document)])
    return st.builds(replaced, st.just(document), paths, st.sampled_from(ANY_AWKWARD))


@st.composite
def damaged(draw, content):
    """With a few stretches of bytes written over, dropped or added."""
    random, changed = draw(st.randoms(use_true_random=True)), bytearray(content)
    for _ in range(random.randint(1, 3)):
        # Headers are at the start, and a ZIP's list is at the end.
        at = random.choice([random.randrange(len(content)), random.randrange(-100, 200)])
        new = random.choice([b"", b"\0", b"\xff" * 4, b"9", b"-", b"\n", random.randbytes(1)])
        changed[at : at + random.choice([len(new), len(new), 0, 5])] = new
    return bytes(changed)
