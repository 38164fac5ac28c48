"""List the definitions in source files."""

import subprocess
import sys

import pytest

from cg_plugin.codebase.definitions import COMPUTED, list_definitions


def outline(path, text):
    return [
        (each.kind, " > ".join(each.names), each.first_line, each.last_line)
        for each in list_definitions(path, text)
    ]


PYTHON = """\
def fare(): ...

class Checks(Base):
    @mark.slow
    async def test_one(
        self,
    ):
        def test_inner(): ...

class Pier:
    def open(self): ...
"""


@pytest.mark.parametrize("ending", ["", "this is not Python\n"])
def test_python_even_if_it_is_broken(ending):
    assert outline("test_a.py", PYTHON + ending) == [
        ("function", "fare", 1, 1),
        ("group", "Checks", 3, 8),
        ("test", "Checks > test_one", 4, 8),
        ("function", "Checks > test_one > test_inner", 8, 8),
        ("class", "Pier", 10, 11),
        ("function", "Pier > open", 11, 11),
    ]


@pytest.mark.parametrize("path", ["a.js", "a.jsx", "a.ts", "a.tsx"])
def test_javascript(path):
    text = """\
export class Pier {
  @logged
  open() {}
  close = () => {}
}
const fare = async () => /a/.test('a')
describe.each([1])('deck %i', () => {
  it.concurrent.only('is ' + "open", () => {
    function helper() {}
  })
  test.each`a`('seats $a', f)
  it.skip(`has ${count} seats`, f)
  it.todo('isn\\'t \\u{1F6A2} 100%s')
  // it('is gone', f)
})
"""
    assert outline(path, text) == [
        ("class", "Pier", 1, 5),
        ("function", "Pier > open", 2, 3),
        ("function", "Pier > close", 4, 4),
        ("function", "fare", 6, 6),
        ("group", "deck %i", 7, 15),
        ("test", "deck %i > is open", 8, 10),
        ("function", "deck %i > is open > helper", 9, 9),
        ("test", "deck %i > seats $a", 11, 11),
        ("test", "deck %i > has ${count} seats", 12, 12),
        ("test", "deck %i > isn't 🚢 100%s", 13, 13),
    ]
    titles = [each.titles[-1].replace(COMPUTED, "?") for each in list_definitions(path, text) if each.titles]
    assert titles == ["deck ?", "is open", "seats ?", "has ? seats", "isn't 🚢 100%s"]


@pytest.mark.parametrize(
    ("path", "body"), [("a.ts", "<Fare>price"), ("a.tsx", "<p>It's {a as Fare}</p>"), ("a.js", "<p>It's</p>")]
)
def test_each_dialect_has_its_own_grammar(path, body):
    assert outline(path, f"it('a', () => {body})\nit('b', f)") == [("test", "a", 1, 1), ("test", "b", 2, 2)]


def test_go():
    text = "package a\ntype Pier[T any] struct{}\nfunc (p *Pier[T]) Open() {}\nfunc TestA(t *T) {\n}\nfunc TestMain(m *M) {}\nfunc Testify() {}\n"
    assert outline("a_test.go", text) == [
        ("class", "Pier", 2, 2),
        ("function", "Pier > Open", 3, 3),
        ("test", "TestA", 4, 5),
        ("function", "TestMain", 6, 6),
        ("function", "Testify", 7, 7),
    ]


def test_java():
    text = """\
class CartTest {
  void helper() {}
  @Nested class Empty {
    @org.junit.jupiter.api.Test
    @DisplayName("is \\"free\\"" + " today")
    void isFree() {}
  }
}
"""
    assert outline("CartTest.java", text) == [
        ("group", "CartTest", 1, 8),
        ("function", "CartTest > helper", 2, 2),
        ("group", "CartTest > Empty", 3, 7),
        ("test", "CartTest > Empty > isFree", 4, 6),
    ]
    method = list_definitions("CartTest.java", text)[-1]
    assert (method.display_name, method.name_line) == ('is "free" today', 6)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", "it('TestA', () => { let = ; })\nit('TestB', f)\nit('unfinished"),
        ("a_test.go", "package a\nfunc TestA(t *T) { x := }\nfunc TestB(t *T) {}\nfunc ("),
        ("A.java", "class A { @Test void TestA() { int = ; } @Test void TestB() {} }\nclass"),
    ],
)
def test_a_syntax_error_does_not_hide_other_definitions(path, text):
    assert [each.names[-1] for each in list_definitions(path, text) if each.kind == "test"] == [
        "TestA",
        "TestB",
    ]


def test_a_large_file_is_listed_in_full():
    assert outline("a.js", "it('a', f)\n" * 3000)[-1] == ("test", "a", 3000, 3000)


def test_python_needs_no_other_parser():
    code = "import sys, cg_plugin.codebase.definitions as d; d.list_definitions('a.py', ''); sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
