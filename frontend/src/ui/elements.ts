/** The first such element. Its absence is a fault in the template. */
export function within<T extends Element = HTMLElement>(root: ParentNode, selector: string): NoInfer<T> {
  const element = root.querySelector<T>(selector);
  if (!element) throw new Error(`The page has no ${selector}`);
  return element;
}

export function byId<T extends Element = HTMLElement>(id: string): NoInfer<T> {
  return within<T>(document, `#${id}`);
}

export function download(content: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(content),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
