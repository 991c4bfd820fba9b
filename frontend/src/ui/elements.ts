/** The element with this id. Its absence is a fault in the template. */
export function byId<T extends Element = HTMLElement>(id: string): NoInfer<T> {
  const element = document.querySelector<T>(`#${id}`);
  if (!element) throw new Error(`The page has no #${id}`);
  return element;
}

export function download(content: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(content),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
