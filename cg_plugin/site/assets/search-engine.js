// Queries the Pagefind shards, and checks and excerpts each hit against its card, which has the text unsplit.
// `terms` must split a query as cg_plugin/search/tokens.py splits text.
window.contextTreeEngine = async (base, shards, load) => {
  const CJK = "\\u3040-\\u30ff\\u3400-\\u4dbf\\u4e00-\\u9fff\\uac00-\\ud7af\\uf900-\\ufaff\\u{20000}-\\u{323af}";
  const PIECE = new RegExp(`[${CJK}]+|(?:(?![${CJK}])[\\p{L}\\p{N}])+`, "gu");
  const isCjk = (piece) => new RegExp(`^[${CJK}]`, "u").test(piece);
  const fold = (text) => text.toLowerCase().replace(/[\uff01-\uff5e]/g, (char) => String.fromCharCode(char.charCodeAt(0) - 0xfee0));
  const piecesOf = (query) => [...new Set(fold(query.normalize("NFC")).match(PIECE) ?? [])].slice(0, 12);
  const idTerm = (id) => `\ua66e${[...new TextEncoder().encode(fold(id))].map((byte) => byte.toString(16)).join("")}0`;

  // Each term costs a request to each shard, so a very long run is asked for by some of its pairs.
  function terms(piece) {
    const chars = [...piece];
    if (!isCjk(piece) || chars.length < 3) return [piece];
    const count = Math.min(chars.length - 1, 8);
    const starts = Array.from({ length: count }, (_, index) => Math.round((index * (chars.length - 2)) / (count - 1)));
    return starts.map((at) => chars[at] + chars[at + 1]);
  }

  // Roughly the stem, to find in a card the word that Pagefind matched by its real one.
  function stem(word) {
    const cut = word.replace(/(?:ations?|ities|ity|ments?|ness|ings?|ions?|ied|ies|ers?|ed|es|ly|al|[esy])$/, "");
    return /^[a-z]+$/.test(word) && cut.length > 2 ? cut.replace(/(?<=..)(.)\1$/, "$1") : word;
  }

  // Text as [plain, match, plain, match, …].
  function split(text, pattern) {
    const pieces = [];
    let done = 0;
    for (const { index, 0: found } of fold(text).matchAll(pattern)) {
      pieces.push(text.slice(done, index), text.slice(index, (done = index + found.length)));
    }
    return [...pieces, text.slice(done)];
  }

  function describe(card, query, pieces, byId) {
    const needles = pieces.map((piece) => (isCjk(piece) ? piece : stem(piece)));
    const whole = fold(query.trim());
    const escape = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    const words = needles.map((needle) => (isCjk(needle) ? needle : `${needle.length < 3 ? "(?<![a-z])" : ""}${needle}[a-z]*`));
    const pattern = new RegExp([`${escape(whole)}[a-z]*`, ...words].join("|"), "gu");
    const title = [card.id, card.title].filter(Boolean).join(" ");
    const score = (text) => needles.filter((needle) => text.includes(needle)).length + text.includes(whole) / 2;
    const parts = (card.parts ?? []).map((part) => ({ ...part, folded: fold(part.text) }));
    const everything = [fold(title), ...parts.map((part) => part.folded)].join("\n");
    const cut = parts.find((part) => part.cut);
    const present = needles.every((needle) => everything.normalize("NFD").replace(/\p{M}/gu, "").includes(needle) || everything.includes(needle));
    if (!byId && !present && !cut) return null;

    let part = parts.reduce((best, each) => (score(each.folded) > score(best.folded) ? each : best), parts[0]);
    if (!present && cut) part = cut;
    else if (part && score(fold(title)) >= score(part.folded)) part = parts[0];
    if (byId) part = parts.find((each) => each.anchor && whole.endsWith(`/${each.anchor}`)) ?? parts[0];
    const at = part ? (part.folded.includes(whole) ? part.folded.indexOf(whole) : part.folded.search(pattern)) : 0;
    const width = /[^\0-\u2fff]/.test(part?.text.slice(Math.max(at, 0), at + 20) ?? "") ? 80 : 170;
    const start = Math.max(at - Math.round(width / 3), 0);
    let text = part?.text.slice(start, start + width) ?? "";
    if (start) text = `…${text.replace(/^[A-Za-z]{1,15} /, "")}`;
    if (part && start + width < part.text.length) text += "…";
    return { card, part, title: split(title, pattern), excerpt: split(text, pattern) };
  }

  // Hits come a page at a time: each costs two small requests.
  function cursor(candidates, limited, patience = 12) {
    const seen = new Set();
    return {
      limited,
      get done() { return !candidates.length; },
      async take(count) {
        const found = [];
        for (let tried = 0; candidates.length && found.length < count && tried < (found.length ? 2 : patience) * count; ) {
          const batch = candidates.splice(0, count - found.length);
          tried += batch.length;
          for (const hit of await Promise.all(batch.map((each) => each()))) {
            if (hit && !seen.has(hit.card.url)) seen.add(hit.card.url), found.push(hit);
          }
        }
        return found;
      },
    };
  }

  async function byTitle(query, filters, limited) {
    if (!window.contextTreeTitles) await load(new URL("titles.js", base));
    const pieces = piecesOf(query);
    const id = fold(query.trim());
    const cards = window.contextTreeTitles
      .filter((card) => Object.entries(filters).every(([name, value]) => !value || card[name] === value))
      .filter((card) => pieces.length && pieces.every((piece) => fold(`${card.id} ${card.title}`).includes(stem(piece))))
      .sort((a, b) => (fold(b.id) === id) - (fold(a.id) === id));
    return cursor(cards.map((card) => () => describe(card, query, pieces, true)), limited);
  }

  async function start() {
    const pagefind = await import(new URL("0/pagefind.js", base));
    const at = (shard) => new URL(`${shard}/`, base).pathname;
    // Pagefind would otherwise split a query by the page's language.
    const lang = document.documentElement.lang;
    document.documentElement.lang = "en";
    const ready = pagefind.options({ basePath: at(0), baseUrl: "/", noWorker: true }).then(() => pagefind.init());
    await ready.finally(() => (document.documentElement.lang = lang));
    await Promise.all(Array.from({ length: shards - 1 }, (_, index) => pagefind.mergeIndex(at(index + 1), { baseUrl: "/", language: "en" })));
    return pagefind;
  }

  const cardOf = async (result) => {
    // Each page that Pagefind indexed is named after its card.
    const name = (await result.data()).raw_url.match(/(\d+-\d+)\.html/)[1];
    return (await fetch(new URL(`cards/${name}.json`, base))).json();
  };

  async function byIndex(pagefind, query, filters) {
    const options = { filters: Object.fromEntries(Object.entries(filters).filter(([, value]) => value)) };
    const ask = async (words, pieces, byId) =>
      (await pagefind.search(words, options)).results.map((result) =>
        once(async () => {
          const card = await cardOf(result);
          return !byId || fold(card.id) === fold(id) ? describe(card, query, pieces, byId) : null;
        }),
      );
    const id = query.trim().replace(/\/a\d+$/i, "");
    let pieces = piecesOf(query);
    const looksLikeId = /^\S{1,60}$/.test(id) && /[\d０-９-]/.test(id);
    const exact = looksLikeId ? (await ask(idTerm(id), pieces, true)).slice(0, 50) : [];
    let found = pieces.length ? await ask(pieces.flatMap(terms).join(" "), pieces) : [];
    // A page can have all the pairs of a long run and not the run, so those deserve a longer look.
    const hasRun = pieces.some((piece) => isCjk(piece) && piece.length > 3);
    const first = await cursor([...exact, ...found], null, hasRun ? 96 : 12).take(1);
    // Chinese is typed without spaces: where the whole run is nowhere, its words may still be together.
    if (!first.length && Intl.Segmenter && hasRun) {
      const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
      pieces = pieces.flatMap((piece) => (isCjk(piece) ? [...segmenter.segment(piece)].map((each) => each.segment) : [piece]));
      const long = pieces.filter((piece) => piece.length > 1);
      found = long.length ? await ask(long.flatMap(terms).join(" "), pieces) : [];
    } else if (!first.length) found = [];
    return cursor([...exact, ...found]);
  }

  const once = (task) => {
    let result;
    return () => (result ??= task());
  };

  let pagefind;
  return async (query, filters) => {
    if (location.protocol === "file:") return byTitle(query, filters, "offline");
    try {
      return await byIndex(await (pagefind ??= start()), query, filters);
    } catch {
      pagefind = null;
      return byTitle(query, filters, "unavailable");
    }
  };
};
