let root = document;

/** The widget's elements are in a shadow root. */
export function setRoot(chosen) {
  root = chosen;
}

export const byId = (id) => root.getElementById(id);

/** Strings become text nodes, never markup. Children that are falsy are left out. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export function button(label, onclick, properties = {}) {
  return element("button", { type: "button", onclick: reporting(onclick), ...properties }, label);
}

/** A button with only an icon, which layout.css picks by its verb. */
export function tool(verb, object, onclick) {
  return button("", onclick, { className: `quiet tool ${verb.toLowerCase()}`, title: verb, ariaLabel: `${verb} ${object}` });
}

/** A handler that shows its failure. In the widget, an unhandled one would be the host page's. */
export function reporting(handler) {
  return async (event) => {
    const place = event?.currentTarget?.closest?.(".panel");
    try {
      await handler(event);
    } catch (error) {
      showProblem(error, place);
    }
  };
}

/** A form's handler. A second press sends nothing while the first is on its way. */
export function submitting(handler) {
  let isBusy = false;
  return reporting(async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    clearProblems();
    try {
      await handler(event.target.elements);
    } finally {
      isBusy = false;
    }
  });
}

/** On a touch screen this would raise the keyboard over what the user wants to read. */
export function focusQuestion() {
  if (!matchMedia("(pointer: coarse)").matches) byId("question").focus();
}

export function wordsOf({ message, link }) {
  return link ? [message, " ", element("a", { href: link[1] }, link[0])] : [message];
}

/** Shown where the user is looking: in an open dialog, else in `place` if it is in sight, else in what is. */
export function showProblem(error, place) {
  const isInSight = (slot) => slot.parentElement.checkVisibility?.({ visibilityProperty: true }) ?? true;
  const slots = [...root.querySelectorAll(".problem")].filter(isInSight);
  const slot =
    slots.findLast((each) => each.closest(":modal")) ??
    slots.find((each) => place?.contains(each)) ??
    slots.find((each) => each.id === "problem") ??
    slots[0];
  clearProblems();
  (slot ?? byId("problem")).replaceChildren(...wordsOf(error));
}

export function clearProblems() {
  for (const slot of root.querySelectorAll(".problem")) slot.replaceChildren();
}

export function openDialog(id) {
  clearProblems();
  byId(id).showModal();
}
