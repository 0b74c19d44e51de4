// Users' text reaches the document only through textContent.

const root = document.documentElement;

function element(name, className, words) {
  return Object.assign(document.createElement(name), { className, textContent: words });
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
}

/** Where an arrow key, Home or End leads from `at`; undefined for any other key. */
function target(event, at, last) {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
  return to === undefined ? to : Math.max(0, Math.min(last, to));
}

function enliven() {
  const each = (selector, start) => document.querySelectorAll(selector).forEach(start);
  document.querySelector(".theme")?.addEventListener("click", switchTheme);
  each(".drawing", startDrawing);
  each(".scroll:has(> .grid)", startGrid);
  each(".stepper", startStepper);
  each(".explorable", startExplorer);
  each(".sortable", startSortable);
  each(".handout", startHandout);
}

document.onkeydown = stepByKey;
enliven();
