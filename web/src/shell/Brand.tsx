import logo from "./logo.svg";

export function Brand() {
  return (
    <p className="brand">
      <img src={logo} alt="" width={24} height={24} />
      tieout
    </p>
  );
}
