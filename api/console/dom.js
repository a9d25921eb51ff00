// Building the page. Text only ever goes in as text.

export const $ = (selector, root = document) => root.querySelector(selector);
export const count = (number) => Math.round(number).toLocaleString();

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function table(headings, rows, empty, more) {
  if (rows.length === 0) return element('p', { className: 'empty' }, empty);
  const row = (tag, cells) => element('tr', {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element('table', {}, more ? element('caption', { className: 'empty' }, 'Only the first are shown.') : '',
    element('thead', {}, row('th', headings)), element('tbody', {}, ...rows.map((cells) => row('td', cells))));
}

// Runs a form's action on submit, showing its progress and any error.
export function onSubmit(form, action) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === 'true') return;
    form.ariaBusy = 'true';
    form.classList.add('stale');
    $('.error', form).textContent = '';
    try {
      await action(form.elements);
    } catch (error) {
      $('.error', form).textContent = error.message;
    }
    form.ariaBusy = 'false';
    form.classList.remove('stale');
  };
}

// Opens a dialog, which closes when its action succeeds unless that returns false.
// Submitting again after an error reuses the idempotency key, so nothing happens twice.
export function ask(id, subject, action) {
  const dialog = $(id), form = $('form', dialog), key = crypto.getRandomValues(new Uint32Array(4)).join('-');
  form.reset();
  $('.error', form).textContent = '';
  $('h2 span', form)?.replaceChildren(subject);
  $('[data-close]', form).onclick = () => dialog.close();
  onSubmit(form, async (fields) => {
    if (await action(fields, key) === false) return;
    dialog.close();
    dispatchEvent(new Event('changed'));
  });
  dialog.showModal();
  return form;
}
