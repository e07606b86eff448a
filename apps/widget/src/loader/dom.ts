// widget.js has no template library, and parses no HTML, which a page with Trusted Types would refuse.

function filled<E extends Element>(element: E, attributes: Record<string, string>, children: (Node | string)[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const make = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string>,
  ...children: (Node | string)[]
) => filled(document.createElement(tag), attributes, children);

const svg = (tag: string) => document.createElementNS('http://www.w3.org/2000/svg', tag);

export const makeIcon = (d: string) =>
  filled(svg('svg'), { viewBox: '0 0 24 24', 'aria-hidden': 'true' }, [filled(svg('path'), { d }, [])]);

export function makeButton(attributes: Record<string, string>, press: () => void, ...children: (Node | string)[]) {
  const button = make('button', { type: 'button', ...attributes }, ...children);
  button.addEventListener('click', press);
  return button;
}
