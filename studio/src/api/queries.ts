import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { QueryClient, useInfiniteQuery, useMutation, useQuery, type UseQueryOptions } from "@tanstack/react-query";
import { AccessService } from "@v1/access_pb";
import { Role } from "@v1/options_pb";
import { SystemService } from "@v1/system_pb";
import { notify } from "../ui/notices";
import { call, encode, pathOf } from "./transport";

export const queries = new QueryClient({
  // A gateway on this machine can be reached while the browser counts as offline.
  defaultOptions: {
    queries: { retry: false, staleTime: 2000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** Reads again all that is on the screen, but for what lasts. Nobody waits for what takes a roll call. */
export function refresh() {
  void queries.invalidateQueries({ predicate: ({ meta }) => !!meta?.rollCall });
  return queries.invalidateQueries({ predicate: ({ meta }) => !meta?.rollCall && !meta?.lasting });
}

type Options<T> = Pick<UseQueryOptions<T>, "enabled" | "refetchInterval" | "staleTime" | "placeholderData" | "meta">;

export function useRpc<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  input: MessageInitShape<I>,
  options: Options<MessageShape<O>> = {},
) {
  return useQuery<MessageShape<O>>({
    queryKey: [pathOf(method), encode(method.input, input)],
    queryFn: ({ signal }) => call(method, input, signal),
    ...options,
  });
}

/** A paged list, whose `data` is the items of the pages read so far. */
export function usePaged<I extends DescMessage, O extends DescMessage, T>(
  method: DescMethodUnary<I, O>,
  input: MessageInitShape<I>,
  itemsOf: (page: MessageShape<O>) => T[],
  isChanging: (item: T) => boolean = () => false,
) {
  return useInfiniteQuery({
    queryKey: [pathOf(method), encode(method.input, input), "pages"],
    queryFn: ({ pageParam, signal }) => call(method, { ...input, pageToken: pageParam }, signal),
    initialPageParam: "",
    getNextPageParam: (page) => (page as { nextPageToken?: string }).nextPageToken || undefined,
    select: ({ pages }) => pages.flatMap(itemsOf),
    refetchInterval: ({ state }) => (state.data?.pages.flatMap(itemsOf).some(isChanging) ? 1500 : false),
  });
}

/** A change, after which the screen is read again. Its failure is a notice, unless the caller shows it. */
export function useAction<A = void, R = unknown>(act: (argument: A) => Promise<R>, { showsError = false } = {}) {
  return useMutation({
    mutationFn: act,
    onSuccess: refresh,
    onError: (error) => showsError || notify(error.message, "danger"),
  });
}

export const useMe = () => useRpc(AccessService.method.whoAmI, {}, { staleTime: 60_000 });
export const useStatus = () =>
  useRpc(SystemService.method.getStatus, {}, { staleTime: 30_000, meta: { rollCall: true } });

export function useRole() {
  const role = useMe().data?.principal?.role ?? Role.READER;
  return { role, isEditor: role >= Role.EDITOR, isAdmin: role >= Role.ADMIN };
}
