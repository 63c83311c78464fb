// A price that is shown first, and then held.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Request } from "../api/client";
import type { PriceLine, Quote } from "../api/types.gen";
import { lineFacts } from "../console/board/money";
import { useRead } from "../console/kit/read";
import type { FormState } from "../console/kit/use-form";
import { cityId } from "../console/state";
import { quotedArrival } from "../shared/arrival";
import type { Loading } from "../shared/hooks";
import { clock, distance, language, money, t } from "../shared/text";
import { Button, Facts, Notice, Problem } from "../shared/ui";

export type Trip = Request<"CreateQuote">["body"];

/** Prices a trip once. It asks again only if the form's order is refused for its quote, and the person then decides. */
export function useHeldQuote(
  trip: Trip | undefined,
  form: FormState & { set(values: { quoteId: string }): void },
): Loading<Quote> {
  const request = { city: cityId(), body: trip ?? {} };
  const quote = useRead("CreateQuote", request, { when: Boolean(trip), delayMs: 250, once: true });
  // The form holds the ID, so that a try that got no answer is repeated exactly.
  const quoteId = quote.value?.id ?? "";
  useLayoutEffect(() => form.set({ quoteId }), [quoteId]);
  useEffect(() => {
    if (form.error?.reason.startsWith("QUOTE_")) quote.reload();
  }, [form.error]);
  return quote;
}

/** The server words a line's detail in English alone. */
export function priceFacts(lines: PriceLine[]): [string, string][] {
  return lineFacts(language.value === "en" ? lines : lines.map((line) => ({ ...line, detail: "" })));
}

/** An order that waits for a run is untimed, since no estimate would be true. */
export function HeldPrice({ quote, untimed }: { quote: Loading<Quote>; untimed?: boolean }): JSX.Element {
  const [itemised, setItemised] = useState(false);
  const { value } = quote;
  return (
    <>
      <Problem error={quote.error}>
        {quote.error?.retryable && <Button onClick={quote.reload}>{t("Try again")}</Button>}
      </Problem>
      {value?.warnings.some(({ reason }) => reason === "TOO_HEAVY") && (
        <Notice tone="warn">{t("This is too heavy for the vehicle. No courier will be offered it.")}</Notice>
      )}
      {value && (
        <Notice tone="info">
          <div class="stack close grow">
            <div class="row spread">
              <output>{money(value.price)}</output>
              {distance(value.distanceMeters) + (untimed ? "" : quotedArrival(value))}
            </div>
            {value.cashAtDoor && <span>{t("The courier collects {0} at the door.", money(value.cashAtDoor))}</span>}
            <div class="row spread">
              <small>{t("This price holds until {0}.", clock(value.expireTime))}</small>
              <Button kind="link" onClick={() => setItemised(!itemised)}>
                {t("How the price was worked out")}
              </Button>
            </div>
            {itemised && <Facts facts={priceFacts(value.priceLines)} />}
          </div>
        </Notice>
      )}
    </>
  );
}
