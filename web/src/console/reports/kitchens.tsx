// Which kitchens keep couriers waiting, and what dispatch has learned of each.
import type { JSX } from "preact";
import type { KitchenRow } from "../../api/types.gen";
import { duration, t } from "../../shared/text";
import { Card } from "../../shared/ui";
import { Entries, Entry, FirstRows } from "../kit/list";

// Nobody would call a kitchen late or early for less.
const punctualSeconds = 30;

function waitOf({ orders, waitSeconds, waitSecondsMean }: KitchenRow): string {
  if (Math.round(waitSeconds) === 0) return t("No courier had to wait.");
  const [all, each] = [duration(waitSeconds), duration(waitSecondsMean)];
  return orders === 1 ? t("A courier waited {0}.", all) : t("Couriers waited {0} in all, or {1} an order.", all, each);
}

function punctualityOf({ lateSeconds, spreadSeconds }: KitchenRow): string {
  const [by, spread] = [duration(Math.abs(lateSeconds)), duration(spreadSeconds)];
  if (lateSeconds >= punctualSeconds) return t("Usually ready {0} later than they say, give or take {1}.", by, spread);
  if (lateSeconds <= -punctualSeconds)
    return t("Usually ready {0} sooner than they say, give or take {1}.", by, spread);
  return t("Usually ready when they say, give or take {0}.", spread);
}

function Kitchen({ row }: { row: KitchenRow }): JSX.Element {
  const preparation =
    row.preparationSeconds > 0 && t("An order takes them about {0}.", duration(row.preparationSeconds));
  return (
    <Entry
      name={<bdi>{row.displayName || row.merchantId || t("No merchant")}</bdi>}
      facts={[row.address, t("Orders: {0}", row.orders)]}
      below={
        <p class="whole">
          <span>{waitOf(row)}</span>{" "}
          <span class="muted">{[punctualityOf(row), preparation].filter(Boolean).join(" ")}</span>
        </p>
      }
    />
  );
}

export function Kitchens({ rows }: { rows: KitchenRow[] }): JSX.Element {
  const none = t(
    "Once couriers have arrived at merchants' pickups in these days, this shows where they waited longest.",
  );
  return (
    <Card title={t("Kitchens that keep couriers waiting")}>
      <FirstRows rows={rows} step={10}>
        {(shown) => (
          <Entries empty={none}>
            {shown.map((row, index) => (
              <Kitchen key={index} row={row} />
            ))}
          </Entries>
        )}
      </FirstRows>
    </Card>
  );
}
