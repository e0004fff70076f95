import { Check, Upload } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { refusedWith } from "../api/client";
import { useSession } from "../api/session";
import { refreshWorkspace, upload } from "../api/workspace";
import { t } from "../text";
import { Button } from "../ui/Button";
import { Notice, Spinner } from "../ui/states";
import "./workspace.css";

type Sent = { file: File; path?: string; error?: Error };

/** Takes files that are chosen, or dropped anywhere on the page. */
export function DropZone({ large }: { large?: boolean }) {
  const picker = useRef<HTMLInputElement>(null);
  const [over, setOver] = useState(false);
  const [sent, setSent] = useState<Sent[]>([]);

  const limitMb = useSession().data?.upload_mb ?? Infinity;

  // A server that refuses a body half way through it looks, to the browser, like a lost connection.
  async function sendOne(file: File, replace: boolean) {
    if (file.size > limitMb * 2 ** 20) throw new Error(t("It is over the limit of {n} MB.", { n: limitMb }));
    return upload(file, replace);
  }

  async function send(files: File[], replace = false) {
    setSent((earlier) => [
      ...earlier.filter((each) => !files.includes(each.file) && (replace || !(each.error || each.path))),
      ...files.map((file) => ({ file })),
    ]);
    for (const file of files) {
      const outcome = await sendOne(file, replace).then(
        ({ path }) => ({ file, path }),
        (error: Error) => ({ file, error }),
      );
      setSent((all) => all.map((each) => (each.file === file ? outcome : each)));
    }
    await refreshWorkspace();
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") void send([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const mounted = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, (event) => onDrag(event), mounted);
    return () => mounted.abort();
  }, []);

  return (
    <>
      <div className={`drop-zone ${large ? "large" : ""} ${over ? "over" : ""}`}>
        <Upload />
        <div>
          <strong>{t("Drop data files and documents here")}</strong>
          <p className="muted">{t("Excel, CSV, Parquet, JSON, SQLite, PDF, Word, Markdown and more")}</p>
        </div>
        <Button look={large ? "primary" : "outline"} onClick={() => picker.current?.click()}>
          {t("Choose files")}
        </Button>
        <input
          ref={picker}
          hidden
          multiple
          type="file"
          onChange={({ target }) => {
            void send([...(target.files ?? [])]);
            target.value = "";
          }}
        />
      </div>
      <div className="sent stack" role="status">
        {sent.map(({ file, path, error }, at) =>
          error ? (
            <Notice key={at} tone="error" title={t("{name} was not added", { name: file.name })}>
              <p>{error.message}</p>
              {refusedWith(409, error) && (
                <Button look="outline" onClick={() => void send([file], true)}>
                  {t("Replace it")}
                </Button>
              )}
            </Notice>
          ) : (
            <p key={at}>
              {path ? <Check /> : <Spinner />}
              {t(path ? "Added {name}" : "Adding {name}…", { name: path ?? file.name })}
            </p>
          ),
        )}
      </div>
    </>
  );
}
