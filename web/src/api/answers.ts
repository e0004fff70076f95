import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "../ui/overlays";
import { api, body } from "./client";
import { changeThread } from "./threads";
import type { Answer, Verdict } from "./types";

export const useTrace = (answer_id: string, enabled: boolean) =>
  useQuery({
    queryKey: ["trace", answer_id],
    queryFn: () => body(api.GET("/api/answers/{answer_id}/trace", { params: { path: { answer_id } } })),
    staleTime: Infinity,
    enabled,
  });

export const useRecords = (answer_id: string, query: { table: number; row: number; column?: number }) =>
  useQuery({
    queryKey: ["workspace", "records", answer_id, query],
    queryFn: () => body(api.GET("/api/answers/{answer_id}/records", { params: { path: { answer_id }, query } })),
  });

export const useJudge = ({ id, thread_id }: Answer) =>
  useMutation({
    mutationFn: (verdict: Verdict) =>
      body(api.POST("/api/answers/{answer_id}/feedback", { params: { path: { answer_id: id } }, body: { verdict } })),
    onSuccess({ verdict, message }) {
      changeThread(thread_id, ({ verdicts }) => {
        const others = Object.fromEntries(Object.entries(verdicts).filter(([answer]) => answer !== id));
        return { verdicts: verdict ? { ...others, [id]: verdict } : others };
      });
      toast(message);
    },
  });

export function exported(answer_id: string, table: number, format: "csv" | "xlsx") {
  const params = { path: { answer_id }, query: { table, format } };
  return body(api.GET("/api/answers/{answer_id}/export", { params, parseAs: "blob" }));
}
