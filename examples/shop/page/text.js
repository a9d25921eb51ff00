// Putting words on the screen, always as text and never as HTML.

// setText leaves equal text alone, which a screen reader would otherwise announce again.
export function setText(selector, text) {
  const element = document.querySelector(selector);
  if (element.textContent !== text) {
    element.textContent = text;
  }
}
