// Pointing at things, and finding them.

/** Lower case, without accents or punctuation, and with a space on either side of each word. */
function plain(words) {
  const bare = words.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  return ` ${bare.replace(/(?:(?!(?<=\d)[:.]\d)[\p{P}\p{Z}\s|→])+/gu, " ").trim()} `;
}

/** A test for `plain` texts that have every word of the query, read as strictly as some text allows. */
function matcher(query, texts) {
  const occurs = (part) => texts.some((text) => text.includes(part));
  const terms = [];
  for (const word of plain(query).trim().split(" ")) {
    // A number belongs to the word before it, as in "van 2".
    const phrase = terms.length && /^\d+$/.test(word) && `${terms.at(-1)} ${word}`;
    if (phrase && occurs(` ${phrase} `)) terms[terms.length - 1] = phrase;
    else terms.push(word);
  }
  const parts = terms.map((term) => [` ${term} `, ` ${term}`].find(occurs) ?? term);
  return (text) => parts.every((part) => text.includes(part));
}

/** Scrolls an item clear of all that stays in place: headings, names, Find and the readout. */
function reveal(item, explorer) {
  const size = (part, selector) => part.querySelector(selector)?.getBoundingClientRect() ?? new DOMRect();
  const box = item.closest(".scroll, .drawing") ?? explorer;
  const [top, left] = [size(box, "thead, .stays-top").height, size(box, "tbody th, .stays-left").width];
  box.style.scrollPadding = `${top + 6}px 6px 6px ${left + 6}px`;
  const [tools, readout] = [size(explorer, ".tools"), size(explorer, ":scope > output")];
  root.style.scrollPadding = `${tools.height + top + 6}px 0 ${readout.height + 30}px`;
  item.scrollIntoView({ block: "nearest", inline: "nearest" });
  root.style.scrollPadding = "";
}

function startExplorer(explorer) {
  const all = [...explorer.querySelectorAll("[data-tip]")];
  const [area, search] = [explorer.querySelector("[role=group]"), explorer.querySelector("input")];
  const readout = explorer.querySelector(":scope > output");
  const hint = readout.textContent;
  let items = all;
  let current = null;
  let texts = null;

  function point(item) {
    current?.classList.remove("pointed");
    (current = item)?.classList.add("pointed");
    readout.textContent = item?.dataset.tip ?? hint;
  }

  function find() {
    const read = ({ dataset }) => plain(`${dataset.tip ?? ""} ${dataset.find ?? ""}`);
    texts ??= new Map([...area.querySelectorAll("[data-tip], [data-find]")].map((x) => [x, read(x)]));
    const isEmpty = !plain(search.value).trim();
    const matches = isEmpty ? () => true : matcher(search.value, [...texts.values()]);
    texts.forEach((text, thing) => thing.classList.toggle("dimmed", !matches(text)));
    items = all.filter((item) => matches(texts.get(item)));
    explorer.classList.toggle("finding", !isEmpty);
    point(null);
    if (isEmpty) return;
    readout.textContent = `${items.length} of ${all.length} match.`;
    if (items.length) reveal(items[0], explorer);
  }

  // Not on pointerover, which also fires when Find scrolls something under a resting pointer.
  area.onpointermove = area.onclick = (event) => {
    const item = event.target.closest("[data-tip]");
    if (item && item !== current) point(item);
  };
  area.onkeydown = (event) => {
    const item = items[target(event, items.indexOf(current), items.length - 1)];
    if (!item) return;
    event.preventDefault();
    point(item);
    reveal(item, explorer);
  };
  search?.addEventListener("input", find);
}
