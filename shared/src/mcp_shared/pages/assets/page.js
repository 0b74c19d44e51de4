// Users' text reaches the document only through textContent.

const root = document.documentElement;
const MOST_FACTS = 400;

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

function stateAt(film, at) {
  const facts = new Set(film.facts);
  const values = { ...film.values };
  const poses = { ...film.moves[0] };
  film.moments.slice(0, at).forEach((moment, index) => {
    moment.removed?.forEach((fact) => facts.delete(fact));
    moment.added?.forEach((fact) => facts.add(fact));
    Object.assign(values, moment.values);
    Object.assign(poses, film.moves[index + 1]);
  });
  return { facts, values, poses };
}

function factItems(film, at, { facts, values }) {
  const { added = [], removed = [], values: changed = {} } = film.moments[at - 1] ?? {};
  const before = stateAt(film, Math.max(0, at - 1)).values;
  const [goals, fresh] = [new Set(film.goals), new Set(added)];
  const starred = (fact) => (goals.has(fact) ? `${fact} ★` : fact);
  const kept = Object.keys(values).filter((name) => !(name in changed));
  const rows = [
    ...added.map((fact) => ["good", `+ ${starred(fact)}`]),
    ...removed.map((fact) => ["bad", `− ${starred(fact)}`]),
    ...Object.keys(changed).map((name) => ["c0", `${name} ${before[name] ?? ""} → ${values[name]}`]),
    ...kept.sort().map((name) => ["", `${name} = ${values[name]}`]),
    ...[...facts].filter((fact) => !fresh.has(fact)).sort().map((fact) => ["", starred(fact)]),
  ];
  if (rows.length > MOST_FACTS) {
    rows.splice(MOST_FACTS, Infinity, ["", `and ${rows.length - MOST_FACTS} more`]);
  }
  return rows.map(([look, words]) => element("li", look, words));
}

function keepInView(drawing, x) {
  const share = x / drawing.firstChild.viewBox.baseVal.width;
  drawing.scrollLeft = share * drawing.scrollWidth - drawing.clientWidth / 2;
}

function startStepper(stepper) {
  const part = (selector) => stepper.querySelector(selector);
  const film = { moments: [], ...JSON.parse(part("script").textContent) };
  const [list, slider, play] = [part(".steps"), part("input"), part(".play")];
  const sprites = stepper.querySelectorAll(".sprite");
  const last = film.moments.length;
  const lasting = new Set(film.moments.filter((each) => each.is_end).map((each) => each.step));
  let at = 0;
  let timer = null;

  function show(to) {
    slider.value = at = Math.max(0, Math.min(last, to));
    const state = stateAt(film, at);
    const moment = film.moments[at - 1];
    const item = moment && list.children[moment.step - 1];
    part("[aria-current]")?.removeAttribute("aria-current");
    item?.setAttribute("aria-current", "step");
    list.scrollTop = item ? item.offsetTop - list.clientHeight / 2 : 0;
    const phase = lasting.has(moment?.step) ? (moment.is_end ? "End of " : "Start of ") : "";
    const caption = item ? phase + item.textContent : "The start";
    part("output").replaceChildren(element("b", "", `${at} / ${last}`), caption);
    part(".facts").replaceChildren(...factItems(film, at, state));
    for (const [index, [x, y, stretch, words]] of Object.entries(state.poses)) {
      sprites[index].style.transform = `translate(${x}px, ${y}px) scale(1, ${stretch})`;
      if (words !== null) sprites[index].querySelector("text").textContent = words;
    }
    if (state.poses[0]) keepInView(part(".drawing"), state.poses[0][0]);
  }

  function go(to) {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
    show(to);
  }

  play.onclick = () => {
    if (timer) return go(at);
    show(at === last ? 0 : at + 1);
    play.textContent = "Pause";
    timer = setInterval(() => (at + 1 < last ? show : go)(at + 1), last > 40 ? 450 : 900);
  };
  part(".back").onclick = () => go(at - 1);
  part(".on").onclick = () => go(at + 1);
  slider.oninput = () => go(slider.valueAsNumber);
  list.onclick = (event) => {
    const step = [...list.children].indexOf(event.target) + 1;
    const index = film.moments.findIndex((moment) => moment.step === step);
    if (index >= 0) go(index + 1);
  };
  document.onkeydown = (event) => {
    const to = target(event, at, last);
    if (to === undefined || !(event.target === document.body || stepper.contains(event.target))) return;
    event.preventDefault();
    go(to);
  };
  show(0);
}

function startExplorer(explorer) {
  const all = [...explorer.querySelectorAll("[data-tip]")];
  const [area, search] = [explorer.querySelector("[tabindex]"), explorer.querySelector("input")];
  const readout = explorer.querySelector("output");
  let items = all;
  let current = null;

  function point(item) {
    current?.classList.remove("pointed");
    (current = item).classList.add("pointed");
    readout.textContent = item.dataset.tip;
  }

  area.onpointerover = (event) => {
    const item = event.target.closest("[data-tip]");
    if (item) point(item);
  };
  area.onkeydown = (event) => {
    const item = items[target(event, items.indexOf(current), items.length - 1)];
    if (!item) return;
    event.preventDefault();
    point(item);
    item.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  search?.addEventListener("input", () => {
    const matches = (item) => item.dataset.tip.toLowerCase().includes(search.value.toLowerCase());
    all.forEach((item) => item.classList.toggle("dimmed", !matches(item)));
    items = all.filter(matches);
    readout.textContent = `${items.length} of ${all.length} match.`;
    items[0]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

function enliven() {
  document.querySelector(".theme")?.addEventListener("click", switchTheme);
  document.querySelectorAll(".stepper").forEach(startStepper);
  document.querySelectorAll(".explorable").forEach(startExplorer);
}

enliven();
