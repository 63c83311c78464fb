import { signal } from "@preact/signals";
import { t } from "../shared/text";
import { type Calls, routes } from "./types.gen";

export type Request<Name extends keyof Calls> = Calls[Name]["request"];
export type Answer<Name extends keyof Calls> = Calls[Name]["response"];

/** The token of every call. Each page has its own. */
export const token = signal("");

/** Set once the server has turned the token away. */
export const rejection = signal<ApiError | undefined>(undefined);

// gRPC's codes, which the REST errors carry.
const unavailable = 14;
const unauthenticated = 16;
const passing = new Set([1, 2, 4, 8, 13, unavailable]);

export class ApiError extends Error {
  constructor(
    message: string,
    readonly code: number,
    readonly reason = "",
  ) {
    super(message);
  }

  /** The same request may yet succeed. */
  get retryable(): boolean {
    return passing.has(this.code);
  }
}

interface Status {
  code?: number;
  message?: string;
  details?: { reason?: string }[];
}

function errorOf(status: Status): ApiError {
  const error = new ApiError(
    status.message ?? t("The server cannot be reached."),
    status.code ?? unavailable,
    status.details?.[0]?.reason,
  );
  if (error.code === unauthenticated) rejection.value = error;
  return error;
}

export function asApiError(error: unknown): ApiError {
  // The browser's own errors are those of a connection that failed or timed out.
  return error instanceof ApiError ? error : errorOf({});
}

/** Returns a path's address on this server, which may be under a proxy's prefix. */
export function addressOf(path: string): string {
  return new URL(`..${path}`, location.href).href;
}

const callTimeoutMs = 20_000;

export interface Options {
  signal?: AbortSignal;
  idempotencyKey?: string;
}

export async function send(
  method: string,
  path: string,
  body: BodyInit | undefined,
  options: Options = {},
): Promise<Response> {
  const sent = token.peek();
  const headers: Record<string, string> = { Authorization: `Bearer ${sent}` };
  if (options.idempotencyKey) headers["Idempotency-Key"] = options.idempotencyKey;
  const response = await fetch(addressOf(path), {
    method,
    headers,
    body,
    cache: "no-store",
    signal: options.signal ?? AbortSignal.timeout(callTimeoutMs),
  });
  // A late refusal of the old link must not turn the new one away.
  if (response.status === 401 && sent !== token.peek()) throw errorOf({});
  if (!response.ok) {
    const status: Status & { error?: Status } = await response.json().catch(() => ({}));
    throw errorOf(status.error ?? status);
  }
  return response;
}

export function open<Name extends keyof Calls>(
  name: Name,
  request: Request<Name>,
  options?: Options,
): Promise<Response> {
  const [method, template, bodyName] = routes[name];
  const { [bodyName]: body, ...rest }: Record<string, unknown> = request;
  const path = template.replace(/\{(\w+)\}/g, (_, field: string) => {
    const value = encodeURIComponent(String(rest[field]));
    delete rest[field];
    return value;
  });
  const given = Object.entries(rest).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(
    given.flatMap(([field, value]) => [value].flat().map((one) => [field, String(one)])),
  );
  return send(method, given.length ? `${path}?${query}` : path, bodyName ? JSON.stringify(body) : undefined, options);
}

export async function call<Name extends keyof Calls>(
  name: Name,
  request: Request<Name>,
  options?: Options,
): Promise<Answer<Name>> {
  return (await open(name, request, options)).json();
}

/** Returns every page of a list. */
export async function everyPage<Page extends { nextPageToken: string }>(
  read: (paging: { pageSize: number; pageToken: string }) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  do pages.push(await read({ pageSize: 1000, pageToken: pages.at(-1)?.nextPageToken ?? "" }));
  while (pages.at(-1)?.nextPageToken);
  return pages;
}

export interface Watcher<Message> {
  /** first is true of each new stream's first message. */
  onMessage(message: Message, first: boolean): void;
  onError(error: ApiError): void;
  /** A stream that says nothing for this long is taken for dead. */
  silenceMs: number;
}

/** Follows a stream, and opens it again after any error that may pass. It returns what stops it. */
export function watch<Name extends keyof Calls>(
  name: Name,
  request: Request<Name>,
  watcher: Watcher<Answer<Name>>,
): () => void {
  let stopped = false;
  let connection = new AbortController();
  void (async () => {
    for (let pauseMs = 500; !stopped; pauseMs = Math.min(2 * pauseMs, 4000)) {
      connection = new AbortController();
      try {
        let first = true;
        for await (const message of messages<Answer<Name>>(
          open(name, request, connection),
          connection,
          watcher.silenceMs,
        )) {
          watcher.onMessage(message, first);
          [first, pauseMs] = [false, 500];
        }
        return;
      } catch (caught) {
        if (stopped) return;
        const error = asApiError(caught);
        watcher.onError(error);
        if (!error.retryable) return;
      }
      await new Promise((resume) => setTimeout(resume, pauseMs * (0.5 + Math.random())));
    }
  })();
  return () => {
    stopped = true;
    connection.abort();
  };
}

async function* messages<Message>(
  opening: Promise<Response>,
  connection: AbortController,
  silenceMs: number,
): AsyncGenerator<Message> {
  let silence = setTimeout(() => connection.abort(), silenceMs);
  try {
    const reader = (await opening).body?.pipeThrough(new TextDecoderStream()).getReader();
    let unread = "";
    for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
      clearTimeout(silence);
      silence = setTimeout(() => connection.abort(), silenceMs);
      const lines = (unread + part.value).split("\n");
      unread = lines.pop() ?? "";
      for (const line of lines) {
        const { result, error }: { result: Message; error?: Status } = JSON.parse(line);
        if (error) throw errorOf(error);
        yield result;
      }
    }
    // An error is a stream's last line, and may have no end of line.
    if (unread) throw errorOf(JSON.parse(unread).error ?? {});
  } finally {
    clearTimeout(silence);
    connection.abort();
  }
}

/** crypto.randomUUID exists only under HTTPS. */
export function randomId(): string {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
}
