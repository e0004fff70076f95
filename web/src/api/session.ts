import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, cache } from "./client";

const queryKey = ["session"];

export const useSession = () => useQuery({ queryKey, queryFn: () => body(api.GET("/auth/session")) });

export const useSignIn = () =>
  useMutation({
    mutationFn: (key: string) => body(api.POST("/auth/session", { body: { key } })),
    meta: { showsOwnError: true },
    gcTime: 0,
    onSuccess(session) {
      cache.removeQueries({ predicate: (query) => query.queryKey[0] !== "session" }); // Someone else's, perhaps.
      cache.setQueryData(queryKey, session);
    },
  });

export const useSignOut = () =>
  useMutation({ mutationFn: () => body(api.DELETE("/auth/session")), onSuccess: () => location.assign("/") });
