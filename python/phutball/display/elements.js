// Making the page's elements.

function add(parent, tag, name, properties = {}) {
  const className = name && `phutball-${name}`;
  const element = Object.assign(document.createElement(tag), { className, ...properties });
  return parent.appendChild(element);
}

/** Replace an element's children only if `content` has changed, so that an open menu stays open. */
function refill(element, content, fill) {
  const key = JSON.stringify(content);
  if (element.phutballContent === key) return;
  element.phutballContent = key;
  element.replaceChildren();
  fill();
}

/** Each option is a value and its words. */
function addOptions(parent, options) {
  for (const [value, textContent] of options) add(parent, "option", "", { value, textContent });
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function showLines(element, lines) {
  refill(element, lines, () => {
    for (const textContent of lines) add(element, "div", "", { textContent });
  });
}
