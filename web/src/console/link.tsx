import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { encode } from "uqr";
import { addressOf } from "../api/client";
import { clock, t } from "../shared/text";
import { Button } from "../shared/ui";

export function SharedLink({ link, hint }: { link: { path: string; expireTime?: string }; hint: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  const url = addressOf(link.path);
  const code = encode(url, { border: 3 });
  const squares = code.data.flatMap((row, y) => row.map((black, x) => (black ? `M${x} ${y}h1v1h-1z` : ""))).join("");
  return (
    <>
      <p class="muted">{`${hint} ${t("It works until {0}.", clock(link.expireTime, "date"))}`}</p>
      <svg class="qr" viewBox={`0 0 ${code.size} ${code.size}`} role="img" aria-label={t("QR code")}>
        <path d={squares} />
      </svg>
      <div class="queue-tools flush">
        <input readOnly aria-label={t("Link")} value={url} onFocus={(event) => event.currentTarget.select()} />
        {navigator.clipboard && (
          <Button onClick={() => navigator.clipboard.writeText(url).then(() => setCopied(true))}>
            {copied ? t("Copied") : t("Copy")}
          </Button>
        )}
        <a class="button" href={url} target="_blank" rel="noopener">
          {t("Open")}
        </a>
      </div>
    </>
  );
}
