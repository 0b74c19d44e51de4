// Drawings at any width: text stays readable, and names and times stay in view.

const scaleOf = (drawing) => drawing.firstChild.clientWidth / drawing.firstChild.viewBox.baseVal.width;

/** Text does not shrink with its drawing, so labels that were apart may come to overlap. */
function hideCovered(labels) {
  labels.forEach((label) => label.classList.remove("covered"));
  const boxes = labels.map((label) => label.getBBox());
  const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < a.height * 0.8;
  const kept = [];
  boxes.forEach((box, index) => {
    if (kept.some((other) => meet(box, other))) labels[index].classList.add("covered");
    else kept.push(box);
  });
}

function startDrawing(drawing) {
  const [names, times] = [".stays-left", ".stays-top"].map((each) => drawing.querySelectorAll(each));
  new ResizeObserver(() => {
    drawing.firstChild.style.setProperty("--scale", scaleOf(drawing) || 1);
    hideCovered([...drawing.querySelectorAll(".optional")]);
  }).observe(drawing);
  drawing.onscroll = () => {
    for (const each of names) each.style.translate = `${drawing.scrollLeft / scaleOf(drawing)}px 0`;
    for (const each of times) each.style.translate = `0 ${drawing.scrollTop / scaleOf(drawing)}px`;
  };
}
