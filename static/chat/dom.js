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

/** A handler that shows its failure. In the widget, an unhandled one would be the host page's. */
export function reporting(handler) {
  return async (event) => {
    try {
      await handler(event);
    } catch (error) {
      showProblem(error.message);
    }
  };
}

export function removeButton(name, onclick) {
  return button("✕", onclick, { className: "quiet remove", ariaLabel: `Delete ${name}` });
}

/** On a touch screen this would raise the keyboard over what the user wants to read. */
export function focusQuestion() {
  if (!matchMedia("(pointer: coarse)").matches) byId("question").focus();
}

export function showProblem(message, id = "problem") {
  Object.assign(byId(id), { textContent: message, hidden: !message });
}
