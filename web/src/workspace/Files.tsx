import { Check, FileText, Sheet, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { refusedWith } from "../api/client";
import { useSession } from "../api/session";
import type { Report } from "../api/types";
import { useCheck, useDocuments, useRemoveUpload, useUploads } from "../api/workspace";
import { opened } from "../source/opened";
import { count, t } from "../text";
import { IconButton } from "../ui/Button";
import { Grid } from "../ui/Grid";
import { confirmFirst } from "../ui/overlays";
import { Loaded, Notice } from "../ui/states";
import { DropZone } from "./DropZone";
import { tableAddress } from "./Tables";

/** The report covers every file, so someone who sees only part of the workspace does not get it. */
export function useSeesEveryFile(): boolean {
  const session = useSession().data;
  return !!session && !session.role && !session.public;
}

export function Files() {
  const admin = useSession().data?.admin ?? false;
  const report = useCheck(useSeesEveryFile());
  const documents = useDocuments();
  const uploads = useUploads(admin).data ?? [];
  const remove = useRemoveUpload();
  return (
    <>
      {admin && <DropZone />}
      {report.isEnabled ? (
        <Loaded query={report} label={t("Checking every file…")}>
          {({ problems, tables }) => (
            <>
              {problems.length ? (
                <h2>{t("Needs attention")}</h2>
              ) : (
                <p>
                  <span className="tag good">
                    <Check />
                    {t("Nothing needs attention")}
                  </span>
                </p>
              )}
              <Problems problems={problems} />
              <Grid
                title={t("Data")}
                rows={tables}
                columns={[
                  [
                    t("File"),
                    ({ files }) => (
                      <>
                        <Sheet />
                        {files.length > 1 ? t("{n} files", { n: files.length }) : files[0]}
                      </>
                    ),
                  ],
                  [
                    t("Table"),
                    ({ name, stacked_into }) => <Link href={tableAddress(stacked_into ?? name)}>{name}</Link>,
                  ],
                  [t("Rows"), ({ rows }) => count(rows), "numeric"],
                  [t("How it was read"), (table) => <HowRead {...table} />],
                ]}
              />
            </>
          )}
        </Loaded>
      ) : (
        <p className="muted">{t("How the data files were read is shown only to those who can see all of them.")}</p>
      )}
      {/* A wrong tieout.yaml stops this list too, and the report has already said why. */}
      {!(report.isEnabled && refusedWith(409, documents.error)) && (
        <Loaded query={documents}>
          {(all) => (
            <Grid
              title={t("Documents")}
              rows={all}
              columns={[
                [
                  t("File"),
                  ({ source }) => (
                    <button type="button" className="link" onClick={() => opened.set({ kind: "document", source })}>
                      <FileText />
                      {source}
                    </button>
                  ),
                ],
                [t("Pages"), ({ pages }) => count(pages), "numeric"],
                [t("Passages"), ({ passages }) => count(passages), "numeric"],
                [
                  t("How it was read"),
                  ({ problem }) =>
                    problem ? (
                      <span className="error-text">{problem}</span>
                    ) : (
                      <span className="muted">{t("Read whole")}</span>
                    ),
                ],
              ]}
            />
          )}
        </Loaded>
      )}
      <Grid
        title={t("Added here")}
        rows={uploads}
        columns={[
          [t("File"), ({ path }) => path],
          [t("Size"), ({ bytes }) => `${count(Math.ceil(bytes / 1000))} kB`, "numeric"],
          [
            t("Remove"),
            ({ name }) => (
              <IconButton
                icon={Trash2}
                label={t("Remove {name}", { name })}
                onClick={() =>
                  confirmFirst({
                    title: t("Remove this file?"),
                    detail: name,
                    action: t("Remove"),
                    onYes: () => remove.mutate(name),
                  })
                }
              />
            ),
            "numeric",
          ],
        ]}
      />
    </>
  );
}

export function Problems({ problems }: Pick<Report, "problems">) {
  return problems.map(({ severity, message }) => (
    <Notice key={message} tone={severity}>
      {message}
    </Notice>
  ));
}

function HowRead({ set_aside, stacked_into, notes, duplicate_rows }: Report["tables"][number]) {
  const lines = [
    ...Object.entries(set_aside).map(([reason, n]) => t("Set aside: {reason} ({n})", { n, reason })),
    ...(duplicate_rows ? [t("Duplicate rows kept: {n}", { n: duplicate_rows })] : []),
    ...(stacked_into ? [t("Stacked into {table}", { table: stacked_into })] : []),
    ...notes,
  ];
  return lines.length ? (
    lines.map((line) => <p key={line}>{line}</p>)
  ) : (
    <span className="muted">{t("Every row, as written")}</span>
  );
}
