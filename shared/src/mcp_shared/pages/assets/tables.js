// Tables to scroll, sort, copy and print.

const TALLEST_UNBOXED = 3000;

/** A grid has a scrolling box only if it needs one. Either way its heading stays in the window. */
function startGrid(box) {
  const tools = box.closest(".explorable").querySelector(".tools");
  function keepHeading() {
    const passed = box.classList.contains("fits") ? 0 : box.getBoundingClientRect().top;
    box.querySelector("thead").style.top = `${Math.max(0, tools.offsetHeight - passed)}px`;
  }
  addEventListener("scroll", keepHeading);
  new ResizeObserver(() => {
    const { offsetWidth, offsetHeight } = box.firstChild;
    box.classList.toggle("fits", offsetWidth <= box.offsetWidth + 1 && offsetHeight < TALLEST_UNBOXED);
    keepHeading();
  }).observe(tools);
}

function sortRows(body, heading) {
  const isNumeric = heading.classList.contains("number");
  const down = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
  for (const each of heading.parentElement.cells) each.ariaSort = null;
  heading.ariaSort = down ? "descending" : "ascending";
  const amount = (text) => parseFloat(text.replaceAll(",", ""));
  const order = isNumeric ? (a, b) => amount(a) - amount(b) : new Intl.Collator([], { numeric: true }).compare;
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort(([a], [b]) => !a - !b || (down ? order(b, a) : order(a, b))); // empty cells last
  body.replaceChildren(...rows.map(([, row]) => row));
  body.closest(".scroll").scrollTop = 0;
}

function startSortable(part) {
  const [body, search] = [part.querySelector("tbody"), part.querySelector("input")];
  const rows = [...body.rows];
  let texts = null;
  for (const heading of part.querySelectorAll("thead th")) {
    heading.replaceChildren(element("button", "", heading.textContent));
    heading.onclick = () => sortRows(body, heading);
  }
  search.oninput = () => {
    texts ??= rows.map((row) => plain([...row.cells].map((cell) => cell.textContent).join(" ")));
    const matches = matcher(search.value, texts);
    rows.forEach((row, index) => (row.hidden = !matches(texts[index])));
    part.querySelector("output").textContent = `${texts.filter(matches).length} of ${rows.length} match.`;
  };
}

/** As tab-separated text. A cell that a spreadsheet would run as a formula gets an apostrophe. */
function copyTable(table) {
  const inert = (text) => (/^[=+\-@]/.test(text) && isNaN(text) ? `'${text}` : text);
  const spell = (cell) => inert(cell.textContent.replace(/\s+/g, " ").replaceAll('"', "”").trim());
  const lines = [...table.rows].map((row) => [...row.cells].map(spell).join("\t"));
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", lines.join("\n"));
    event.preventDefault();
  };
  const isCopied = document.execCommand("copy"); // unlike navigator.clipboard, it works in a sandbox
  document.oncopy = null;
  return isCopied;
}

function startHandout(handout) {
  const copy = handout.querySelector(".copy");
  copy.onclick = () => (copy.textContent = copyTable(handout.querySelector("table")) ? "Copied" : "Refused");
  copy.onblur = () => (copy.textContent = "Copy");
  handout.querySelector(".print").onclick = () => {
    handout.classList.add("alone");
    addEventListener("afterprint", () => handout.classList.remove("alone"), { once: true });
    print();
  };
}
