// Finds the failing tests in a runner's output: a port of cg_plugin/search/failing_tests.py, which documents each function.
// `words` returns the folded words of a text, joined by spaces. Each test is returned as the list of its [key, minimum length] pairs.
(window.contextTreeSearchParts ??= {}).findFailingTests = (constants, words, output) => {
  const text = output.split("\n").map((line) => line.trim().replace(/\s+/g, " ")).filter(Boolean).join("\n");
  const regex = (pattern) => new RegExp(pattern.replaceAll("(?P<", "(?<"), "gmu");
  const groupsOf = (pattern) => [...text.matchAll(regex(pattern))].map((match) => match.groups);
  const parts = (pattern, whole) => (whole.match(regex(pattern)) ?? []).map(words).filter(Boolean);
  const same = (one, other) => one.join("/") === other.join("/");
  const packages = groupsOf(constants.GO_PACKAGE).map((found) => parts(constants.PLACE_PART, found.package));

  function failingTest(found) {
    const place = parts(constants.PLACE_PART, found.package ?? found.scope ?? found.file.replace(/\.[^.]*$/, ""));
    if (found.title) return { place, names: found.title.split(regex(constants.TITLE_SEPARATOR)).map(words).filter(Boolean), isTitle: true };
    const shared = place.filter((_, end) => packages.every((each) => same(each.slice(0, end + 1), place.slice(0, end + 1)))).length;
    return { place, names: parts(constants.NAME_PART, found.name), requiredParts: found.package ? place.length - shared : 0 };
  }

  function isAbbreviation(test, other) {
    const missing = other.place.length - test.place.length;
    return missing > 0 && same(other.place.slice(missing), test.place) && same(other.names.slice(0, test.names.length), test.names);
  }

  function withDefiningClasses(tests) {
    const methods = new Set(tests.map(({ names }) => names[0]));
    const frames = groupsOf(constants.JAVA_FRAME).filter(({ name }) => methods.has(words(name))).map(failingTest);
    const isOuter = (test) => frames.some((frame) => same(frame.place.slice(0, -1), test.place) && frame.names[0] === test.names[0]);
    return [...tests.filter((test) => !isOuter(test)), ...frames];
  }

  function citedAs({ place, names, isTitle, requiredParts = 0 }) {
    let groups = names.map((_, dropped) => names.slice(0, names.length - dropped));
    if (isTitle) {
      const inner = names.map((_, start) => names.slice(start));
      groups = [...inner, ...groups.slice(1)].map((each) => [each.join(" ")]);
    }
    const found = groups.map((each) => [[...place, ...each].reverse(), requiredParts + each.length]);
    if (place.length) found.push([[...place.slice(0, -1), place.at(-1) + constants.ALL_TESTS].reverse(), 1]);
    return found;
  }

  const tests = [];
  for (const pattern of constants.FAILURE_PATTERNS) {
    let lastFile = "";
    for (const found of groupsOf(pattern).slice(0, constants.MAX_FAILURES)) {
      if (found.name || found.title) tests.push(failingTest({ ...found, file: found.file ?? lastFile }));
      else lastFile = found.file;
    }
  }
  return withDefiningClasses(tests.filter((test) => !tests.some((other) => isAbbreviation(test, other)))).map(citedAs);
};
