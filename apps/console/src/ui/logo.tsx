const mark = new URL('mark.svg', import.meta.url).href;

export const Logo = () => (
  <span className="logo">
    <img src={mark} alt="" width={26} height={26} />
    Cadenya
  </span>
);
