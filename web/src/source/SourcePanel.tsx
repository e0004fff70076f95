import { X } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { t } from "../text";
import { IconButton } from "../ui/Button";
import { Contained } from "../ui/states";
import { mediaStore } from "../ui/store";
import { DocumentView } from "./DocumentView";
import { FigureSource } from "./FigureSource";
import { opened, type Source } from "./opened";
import { Records } from "./Records";
import "./source.css";

const coversPage = mediaStore("(width < 1000px)");
const TITLES = { figure: "Source of this figure", records: "Behind this row", document: "Document" } as const;

export function SourcePanel() {
  const source = opened.use();
  const modal = coversPage.use();
  return source && <Panel key={`${modal}`} source={source} modal={modal} />;
}

function Panel({ source, modal }: { source: Source; modal: boolean }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const opener = useRef<Element>(null);

  useLayoutEffect(() => {
    if (!dialog.current?.contains(document.activeElement)) opener.current = document.activeElement;
    if (!dialog.current?.open) dialog.current?.[modal ? "showModal" : "show"]();
    dialog.current?.querySelector("h2")?.focus();
  }, [source, modal]);

  function close() {
    dialog.current?.close();
    opened.set(null);
    if (opener.current instanceof HTMLElement) opener.current.focus();
  }

  return (
    <dialog
      ref={dialog}
      className="source-panel"
      aria-labelledby="source-title"
      onCancel={close}
      onKeyDown={(event) => event.key === "Escape" && close()}
    >
      <header className="page-bar">
        <h2 id="source-title" tabIndex={-1}>
          {t(TITLES[source.kind])}
        </h2>
        <IconButton icon={X} label={t("Close")} onClick={close} />
      </header>
      <div className="source-body stack" key={keyOf(source)} tabIndex={0}>
        <Contained>
          {source.kind === "figure" && <FigureSource {...source} />}
          {source.kind === "records" && <Records {...source} />}
          {source.kind === "document" && <DocumentView {...source} />}
        </Contained>
      </div>
    </dialog>
  );
}

function keyOf(source: Source): string {
  return JSON.stringify("answer" in source ? { ...source, answer: source.answer.id } : source);
}
