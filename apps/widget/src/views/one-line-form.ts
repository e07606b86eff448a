import { html } from 'lit';

interface Words {
  label: string;
  placeholder: string;
  button: string;
  maxLength: number;
}

export function oneLineForm({ label, placeholder, button, maxLength }: Words, submit: (text: string) => unknown) {
  const onSubmit = (event: Event) => {
    event.preventDefault();
    const text = (event.target as HTMLFormElement).querySelector('input')!.value.trim();
    if (text) submit(text);
  };
  return html`<form class="one-line" @submit=${onSubmit}>
    <input aria-label=${label} placeholder=${placeholder} maxlength=${maxLength} autocomplete="off" />
    <button data-harmless>${button}</button>
  </form>`;
}
