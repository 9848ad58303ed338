// Runs in a page. It returns the words of the main content that a person sees, and all words that the page has.

export default (main) => {
  const [inView, range] = [[], new Range()];
  for (const root of document.querySelectorAll(main)) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const [text, parent] = [texts.currentNode, texts.currentNode.parentElement];
      if (!parent.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
      for (const word of text.data.matchAll(/\S+/g)) {
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        const { x, y, width, height } = range.getBoundingClientRect();
        const top = document.elementFromPoint(x + width / 2, y + height / 2);
        const isOnTop = top && (top.contains(parent) || parent.contains(top));
        if (isOnTop && height > 4 && parent.getBoundingClientRect().width > 2) inView.push(word[0]);
      }
    }
  }
  const named = [...document.querySelectorAll("body *")].flatMap((it) => [
    ...["aria-label", "title", "alt", "placeholder", "data-tooltip-content"].map((name) => it.getAttribute(name)),
    it.matches("input, textarea") ? it.value : "",
  ]);
  return { inView: inView.join(" "), all: [document.title, document.body.innerText, ...named].join(" ") };
};
