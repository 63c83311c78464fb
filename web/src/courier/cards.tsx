import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Job, Listing, Offer } from "../api/types.gen";
import { now } from "../shared/hooks";
import { StopLine } from "../shared/stop";
import { clock, distance, duration, isZero, label, money, type Phrase, t } from "../shared/text";
import { Badge, Button, Card, Choice, Dialog, Field, Form } from "../shared/ui";
import { Handover } from "./proof";
import { act, skewMs } from "./work";

const doubleTapMs = 600;

/** Is false just after a button has appeared or changed, when a tap was meant for what was there before. */
function useTappable(stage: string): boolean {
  const [steadyStage, setSteadyStage] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSteadyStage(stage), doubleTapMs);
    return () => clearTimeout(timer);
  }, [stage]);
  return steadyStage === stage;
}

const secondsUntil = (time: string | undefined): number =>
  Math.max(0, (Date.parse(time ?? "") - now.value - skewMs.value) / 1000);

function Pay({ job }: { job: Job }): JSX.Element {
  return (
    <p>
      <span class="big">{money(job.pay)}</span>{" "}
      {!isZero(job.tip) && <Badge tone="good">{t("includes {0} in tips", money(job.tip))}</Badge>}
    </p>
  );
}

function Trip({ job, awayMeters }: { job: Job; awayMeters?: number }): JSX.Element {
  const ready = secondsUntil(job.readyTime) > 0 ? t("ready at {0}", clock(job.readyTime)) : "";
  const weight = job.weightGrams > 0 ? t("{0} kg", job.weightGrams / 1000) : "";
  return (
    <>
      <StopLine mark="A" stop={job.handover ?? job.pickup}>
        <small>
          {[awayMeters !== undefined && t("{0} away", distance(awayMeters)), ready, weight].filter(Boolean).join(" · ")}
        </small>
      </StopLine>
      <StopLine mark="B" stop={job.dropoff}>
        <small>{`${distance(job.distanceMeters)} · ${t("due {0}", clock(job.promisedTime))}`}</small>
      </StopLine>
    </>
  );
}

export function OfferCard({ offer }: { offer: Offer }): JSX.Element | null {
  const left = secondsUntil(offer.expireTime);
  const [whole] = useState(left);
  const tappable = useTappable(offer.id);
  if (left === 0) return null;
  return (
    <section class="card stack offer" aria-label={t("New offer")}>
      <header class="row spread">
        <h2>{offer.transfer ? t("From a colleague") : t("New offer")}</h2>
        <b role="timer">{duration(left)}</b>
      </header>
      <progress max={whole} value={left} aria-label={t("Time left")} />
      {offer.jobs.map((job, index) => (
        <div key={job.orderId} class="stack">
          <Pay job={job} />
          <Trip job={job} awayMeters={index === 0 ? offer.pickupDistanceMeters : undefined} />
        </div>
      ))}
      <div class="row">
        <Button disabled={!tappable} onClick={() => act({ decline: { offerId: offer.id } })}>
          {t("Decline")}
        </Button>
        <Button kind="primary" disabled={!tappable} onClick={() => act({ accept: { offerId: offer.id } })}>
          {t("Accept")}
        </Button>
      </div>
    </section>
  );
}

export function ListingCard({ listing }: { listing: Listing }): JSX.Element | null {
  if (!listing.job) return null;
  return (
    <Card>
      <div class="row spread">
        <Pay job={listing.job} />
        <Button onClick={() => act({ grab: { listingId: listing.id } })}>{t("Grab")}</Button>
      </div>
      <Trip job={listing.job} awayMeters={listing.pickupDistanceMeters} />
    </Card>
  );
}

type ProblemKind = "giveBack" | "failAttempt" | "startReturn" | "reportLoss";

const problemNames: Record<ProblemKind, Phrase> = {
  giveBack: "I cannot do this job",
  failAttempt: "Nobody is there",
  startReturn: "It must go back to the sender",
  reportLoss: "It is lost or damaged",
};

function possibleProblems(job: Job): [ProblemKind, ...ProblemKind[]] {
  if (job.state === "ORDER_STATE_ASSIGNED") return ["giveBack"];
  if (job.state === "ORDER_STATE_RETURNING") return ["reportLoss"];
  return ["failAttempt", "startReturn", "reportLoss"];
}

function Problems({ job, onClose }: { job: Job; onClose(): void }): JSX.Element {
  const possible = possibleProblems(job);
  const [kind, setKind] = useState(possible[0]);
  const [details, setDetails] = useState("");
  const report = async (): Promise<void> => {
    act({ [kind]: { orderId: job.orderId, reason: details.trim() || t(problemNames[kind]) } });
    onClose();
  };
  return (
    <Dialog title={t("Report a problem")} onClose={onClose}>
      <Form submit={t("Send")} onSubmit={report}>
        <Choice
          label={t("What happened?")}
          value={kind}
          options={possible.map((one) => [one, t(problemNames[one])])}
          onChange={setKind}
        />
        <Field label={t("Details (optional)")} value={details} maxLength={500} onChange={setDetails} />
      </Form>
    </Dialog>
  );
}

function nextStep(job: Job, openHandover: () => void): { name: string; take(): void } {
  const { orderId } = job;
  if (job.acknowledgeDeadline) {
    const timeLeft = duration(secondsUntil(job.acknowledgeDeadline));
    return { name: t("Got it ({0})", timeLeft), take: () => act({ acknowledge: { orderId } }) };
  }
  switch (job.state) {
    case "ORDER_STATE_RETURNING":
      return { name: t("Handed back"), take: () => act({ finishReturn: { orderId } }) };
    case "ORDER_STATE_IN_TRANSIT":
      return { name: t("Deliver"), take: openHandover };
    case "ORDER_STATE_PICKED_UP":
      return { name: t("Set off"), take: () => act({ depart: { orderId } }) };
    default:
      return { name: t("Picked up"), take: () => act({ pickUp: { orderId } }) };
  }
}

export function JobCard({ job }: { job: Job }): JSX.Element {
  const [dialog, setDialog] = useState<"problem" | "handover">();
  const tappable = useTappable(`${job.state} ${Boolean(job.acknowledgeDeadline)}`);
  const step = nextStep(job, () => setDialog("handover"));
  const headsForPickup = job.state === "ORDER_STATE_ASSIGNED" || job.state === "ORDER_STATE_RETURNING";
  const to = headsForPickup ? job.pickup?.point : job.dropoff?.point;
  return (
    <Card
      title={job.number}
      actions={
        <Badge tone={job.urgent ? "bad" : "info"}>
          {job.urgent ? `${t("Urgent")} · ${label(job.state)}` : label(job.state)}
        </Badge>
      }
    >
      <div class="row spread">
        <Pay job={job} />
        <a href={`geo:${to?.lat},${to?.lng}?q=${to?.lat},${to?.lng}`}>{t("Directions")}</a>
      </div>
      {job.reference && <small>{`${t("Reference")}: ${job.reference}`}</small>}
      <Trip job={job} />
      <div class="row">
        <Button onClick={() => setDialog("problem")}>{t("Problem")}</Button>
        <Button kind="primary" disabled={!tappable} onClick={step.take}>
          {step.name}
        </Button>
      </div>
      {dialog === "problem" && <Problems key={job.state} job={job} onClose={() => setDialog(undefined)} />}
      {dialog === "handover" && <Handover job={job} onClose={() => setDialog(undefined)} />}
    </Card>
  );
}
