// Every string that reaches the document goes in as a text node, so users' text stays text.

export const byId = (id) => document.getElementById(id);

/** `element("p.quiet", {lang: "en"}, ...children)`. The attributes may be left out, and a child may be false. */
export function element(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, rest);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function button(label, onClick) {
  const node = element("button", { type: "button" }, label);
  node.addEventListener("click", onClick);
  return node;
}

/** Read out by screen readers, and not shown. */
export function announce(text) {
  byId("announcement").textContent = text;
}

/** A value that outlasts a reload, where the browser allows storage, and is otherwise only held. */
export function kept(storage, name) {
  let value = null;
  try {
    value = window[storage].getItem(name);
  } catch {}
  return {
    get: () => value,
    set(changed) {
      value = changed;
      try {
        window[storage].setItem(name, changed);
      } catch {}
    },
  };
}
