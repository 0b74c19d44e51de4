// A plan to step through.

const MOST_FACTS = 400;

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

/** Of the sprites that are followed, the one that moved last. */
function leader(film, at) {
  const moved = (moves) => film.followed.find((index) => index in moves);
  return film.moves.slice(0, at + 1).map(moved).findLast((index) => index !== undefined);
}

function centreOn(drawing, [x, y]) {
  const scale = scaleOf(drawing);
  const pinned = drawing.querySelector(".stays-left")?.getBBox().width ?? 0;
  drawing.scrollTo((x - pinned / 2) * scale - drawing.clientWidth / 2, y * scale - drawing.clientHeight / 2);
}

function startStepper(stepper) {
  const part = (selector) => stepper.querySelector(selector);
  const film = { moments: [], ...JSON.parse(part("script").textContent) };
  const [list, slider, play] = [part(".steps"), part("input"), part(".play")];
  const sprites = stepper.querySelectorAll(".sprite");
  const bars = stepper.querySelectorAll("[data-step]");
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
    for (const bar of bars) bar.classList.toggle("current", +bar.dataset.step === moment?.step);
    const pose = state.poses[leader(film, at)];
    if (pose) centreOn(part(".drawing"), pose);
  }

  function go(to) {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
    show(to);
  }

  function goToStep(step) {
    const index = film.moments.findIndex((moment) => moment.step === step);
    if (index >= 0) go(index + 1);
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
  list.onclick = (event) => goToStep([...list.children].indexOf(event.target) + 1);
  for (const bar of bars) {
    bar.onpointerenter = () => (part(".readout").textContent = bar.dataset.tip);
    bar.onclick = () => goToStep(+bar.dataset.step);
  }
  stepper.step = (event) => {
    const to = target(event, at, last);
    if (to === undefined) return;
    event.preventDefault();
    go(to);
  };
  show(0);
}

/** The arrow keys step the plan wherever the focus is, unless they have another use there. */
function stepByKey(event) {
  if (event.defaultPrevented || event.target.closest("[type=search], .explorable")) return;
  (event.target.closest(".stepper") ?? document.querySelector(".stepper"))?.step(event);
}
