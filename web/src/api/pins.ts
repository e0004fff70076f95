import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, cache } from "./client";
import type { components } from "./schema";
import type { Answer, Pin } from "./types";

const RERUN_MS = 5 * 60_000;

const at = (pin_id: string) => ({ params: { path: { pin_id } } });
const onSuccess = () => cache.invalidateQueries({ queryKey: ["pins"] });

export const usePins = () => useQuery({ queryKey: ["pins"], queryFn: () => body(api.GET("/api/pins")) });

export const usePin = () =>
  useMutation({
    mutationFn: (pin: components["schemas"]["NewPin"]) => body(api.POST("/api/pins", { body: pin })),
    onSuccess,
  });

export const useRenamePin = (id: string) =>
  useMutation({
    mutationFn: (title: string) => body(api.PATCH("/api/pins/{pin_id}", { ...at(id), body: { title } })),
    onSuccess,
  });

export const useUnpin = () =>
  useMutation({ mutationFn: (id: string) => body(api.DELETE("/api/pins/{pin_id}", at(id))), onSuccess });

/** Runs whenever the board is opened, and again while it stays in view. A model costs money, so is asked once. */
export const usePinAnswer = ({ id, by_model }: Pin) =>
  useQuery<Answer>({
    queryKey: ["pin", id],
    queryFn: ({ signal }) => body(api.POST("/api/pins/{pin_id}/run", { ...at(id), signal })) as Promise<Answer>,
    refetchOnMount: !by_model && "always",
    refetchOnWindowFocus: !by_model,
    refetchInterval: !by_model && RERUN_MS,
  });

export const rerunPins = () => cache.invalidateQueries({ queryKey: ["pin"] });
