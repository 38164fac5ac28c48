// Reads the index, and offers the same lookups as `Index` in cg_plugin/search/index.py. Each file is loaded at most once.
// cg_plugin/search/files.py describes the file format.
(window.contextTreeSearchParts ??= {}).openIndex = async (base, loadScript) => {
  // The manifest must not come from the cache, because its checksum says which build the other files must belong to.
  const [checksum, manifest] = await loadScript(new URL(`index.js?${Date.now()}`, base));
  const { constants, documentCount, segmentCount, segmentStride } = manifest;
  const files = new Map();

  function loadFile(name, decode = (value) => value) {
    if (!files.has(name)) {
      const loaded = loadScript(new URL(`${name}.js?${checksum}`, base)).then(([fileChecksum, value]) => {
        if (fileChecksum !== checksum) throw new Error("The site has been rebuilt.");
        return decode(value);
      });
      files.set(name, loaded);
    }
    return files.get(name);
  }

  // Decodes the output of `_pack` in files.py.
  function unpack(text) {
    const [LAST_DIGIT, OTHER_DIGIT] = ["(".charCodeAt(0), "]".charCodeAt(0)];
    const numbers = [];
    for (let at = 0, sum = 0, scale = 1; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code < OTHER_DIGIT) {
        sum += (code - LAST_DIGIT) * scale;
        numbers.push(sum);
        scale = 1;
      } else {
        sum += (code - OTHER_DIGIT) * scale;
        scale *= 32;
      }
    }
    return numbers;
  }

  // Returns how many elements of a sorted list are less than or equal to the value.
  function bisectRight(sorted, value) {
    let low = 0;
    for (let high = sorted.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (sorted[middle] <= value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // Extracts one list from the numbers of a packed file.
  const valuesForKey = (numbers, key, stride) =>
    numbers.slice(bisectRight(numbers, key * stride - 1), bisectRight(numbers, (key + 1) * stride - 1)).map((number) => number - key * stride);
  // Python sorts by code point and JavaScript by UTF-16 code unit. This key gives Python's order.
  const sortKey = (term) => term.replace(/[\ue000-\uffff]/g, "\ud7ff$&");
  const termFileStarts = manifest.termFileStarts.map(sortKey);
  const termFileOf = (term) => bisectRight(termFileStarts, sortKey(term));
  const segmentFileStarts = unpack(manifest.segmentFileStarts);
  const continuationSegments = unpack(manifest.continuationSegments);

  // Resolves to a map from each term in the file to its number, document frequency and posting file.
  const loadTermFile = (file) =>
    loadFile(`t${file}`, ([firstNumber, terms, frequencies, postingFiles]) => {
      const entries = terms.split("\n").map((term, at) => {
        const number = firstNumber + at;
        return [term, { number, documentFrequency: frequencies[at], postingFile: postingFiles[bisectRight(postingFiles, number) - 1] }];
      });
      return new Map(entries);
    });

  return {
    constants,
    documentCount,
    segmentStride,
    documentOfSegment: (segment) => segment - bisectRight(continuationSegments, segment),
    lookup: async (term) => (await loadTermFile(termFileOf(term))).get(term),
    async termsWithPrefix(prefix, limit) {
      const found = [];
      for (let file = termFileOf(prefix); found.length < limit; file++) {
        found.push(...[...(await loadTermFile(file))].filter(([term]) => term.startsWith(prefix)));
        // The list has no entry for file 0, so this is the start of the next file.
        if (!manifest.termFileStarts[file]?.startsWith(prefix)) break;
      }
      return found.slice(0, limit);
    },
    async postings({ number, postingFile }) {
      return valuesForKey(await loadFile(`l${postingFile}`, unpack), number - postingFile, segmentCount * constants.WEIGHT_STEPS);
    },
    async pairPositions(first, second) {
      const { termCount, pairFileCount, pairKeysPerFile } = manifest;
      const pair = BigInt(first.number) * BigInt(termCount) + BigInt(second.number);
      const hash = Number((BigInt.asUintN(64, pair * 0x9e3779b97f4a7c15n) >> 16n) % BigInt(pairFileCount * pairKeysPerFile));
      const numbers = await loadFile(`p${Math.floor(hash / pairKeysPerFile)}`, unpack);
      return valuesForKey(numbers, hash % pairKeysPerFile, segmentCount * segmentStride + 1);
    },
    async segment(number) {
      const first = segmentFileStarts[bisectRight(segmentFileStarts, number) - 1];
      const [metadata, passages] = (await loadFile(`s${first}`))[number - first];
      return { metadata, passages: passages.map(([level, text, attempt, isReason]) => ({ level, text, attempt, isReason })) };
    },
  };
};
