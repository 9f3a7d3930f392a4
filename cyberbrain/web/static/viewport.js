// Pans and zooms an SVG by dragging, the wheel, two fingers, or the buttons with `data-zoom`.

const READABLE_SCALE = 0.75;
const NARROW_WIDTH = 600;
const MAX_SCALE = 3;
const DRAG_PIXELS = 5;

/** On a narrow screen it starts close enough to read, around the element `first` if there is one. */
export function panAndZoom(svg, first) {
  const view = svg.viewBox.baseVal;
  const whole = { x: view.x, y: view.y, width: view.width, height: view.height };
  const pointers = new Map();
  let dragged = 0;

  const scale = () => svg.getScreenCTM().a;
  const middleOf = (element) => {
    const box = element.getBoundingClientRect();
    return new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
  };

  function pan(from, to) {
    const pixels = scale();
    view.x -= (to.x - from.x) / pixels;
    view.y -= (to.y - from.y) / pixels;
  }

  function zoom(wanted, around) {
    const least = view.width / whole.width / 2;
    const factor = Math.max(least, Math.min(wanted, MAX_SCALE / scale()));
    const fixed = around.matrixTransform(svg.getScreenCTM().inverse());
    view.x = fixed.x - (fixed.x - view.x) / factor;
    view.y = fixed.y - (fixed.y - view.y) / factor;
    view.width /= factor;
    view.height /= factor;
  }

  function move(event) {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = new DOMPoint(event.clientX, event.clientY);
    const other = [...pointers.values()].find((point) => point !== from);
    pointers.set(event.pointerId, to);
    dragged += distance(from, to);
    if (other) zoom(distance(to, other) / (distance(from, other) || 1), other);
    else pan(from, to);
  }

  svg.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    dragged = 0;
    pointers.set(event.pointerId, new DOMPoint(event.clientX, event.clientY));
  });
  window.addEventListener("pointermove", move);
  for (const type of ["pointerup", "pointercancel"]) {
    window.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  // A drag that began on a link is no click on it. `detail` is 0 for the Enter key.
  svg.addEventListener("click", (event) => event.detail && dragged > DRAG_PIXELS && event.preventDefault());
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), new DOMPoint(event.clientX, event.clientY));
  }, { passive: false });
  svg.addEventListener("focusin", ({ target }) => {
    const { x, y } = middleOf(target);
    const frame = svg.getBoundingClientRect();
    const isInView = frame.left < x && x < frame.right && frame.top < y && y < frame.bottom;
    if (!isInView && !pointers.size) pan(middleOf(target), middleOf(svg));
  });

  for (const button of document.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => {
      if (button.dataset.zoom === "fit") Object.assign(view, whole);
      else zoom(Number(button.dataset.zoom), middleOf(svg));
    });
  }

  if (svg.clientWidth < NARROW_WIDTH && scale() < READABLE_SCALE) {
    zoom(READABLE_SCALE / scale(), middleOf(svg));
    if (first) pan(middleOf(first), middleOf(svg));
  }
}

function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
