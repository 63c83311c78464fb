import { type JSX, render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { startSession } from "../api/session";
import type { CourierState } from "../api/types.gen";
import { visible } from "../shared/hooks";
import { label, t } from "../shared/text";
import { Button, Card, Dialog, Spinner } from "../shared/ui";
import { ring, stayAwake } from "./attention";
import { startWork } from "./connection";
import { Day } from "./day";
import { Dock, tab } from "./dock";
import { startWorker } from "./install";
import { isOnRun, stopsOf } from "./jobs";
import { shareLocation } from "./location";
import { topicOf } from "./run-news";
import { saved } from "./saved";
import { courierKey, openKey, signedIn, streamError, suspended } from "./session";
import { Settings } from "./settings";
import { SignIn } from "./sign-in";
import { ignoreDoubleTaps, usePausedTaps } from "./taps";
import { Unsent } from "./unsent";
import { jobs, openOffers, work, working } from "./work";
import { ShiftButtons, WorkScreen } from "./work-screen";
import "../shared/phone.css";
import "./courier.css";

const ringEveryMs = 5000;
const longestRingMs = 60_000;

function Availability({ state }: { state: CourierState }): JSX.Element {
  const [open, setOpen] = useState(false);
  const tone = state.availability === "AVAILABILITY_ONLINE" ? "good" : "plain";
  return (
    <>
      <Button kind={`availability ${tone}`} onClick={() => setOpen(true)}>
        {label(state.availability)}
      </Button>
      {open && (
        <Dialog title={label(state.availability)} onClose={() => setOpen(false)}>
          <ShiftButtons state={state} onDone={() => setOpen(false)} />
        </Dialog>
      )}
    </>
  );
}

function Screen(): JSX.Element {
  if (tab.value === "settings") return <Settings />;
  if (tab.value === "unsent") return <Unsent />;
  if (suspended.value) {
    return (
      <div class="last">
        <Card title={t("You are suspended")}>
          <p>
            {t("Ask your dispatcher. What you did before is sent to them, and the rest is kept until you are back.")}
          </p>
        </Card>
      </div>
    );
  }
  if (tab.value === "day") return <Day />;
  return work.value ? <WorkScreen state={work.value} /> : <Spinner />;
}

/** Calls onNew when the list gains an item. */
function useAdditions(items: string[], onNew: () => void): void {
  const seen = useRef<string[]>([]);
  useEffect(() => {
    if (items.some((item) => !seen.current.includes(item))) onNew();
    seen.current = items;
  });
}

function useWorkingPhone(): void {
  const isWorking = working.value;
  // A phone that was left behind must not move the courier back to where it lies.
  const isReplaced = streamError.value?.reason === "STREAM_REPLACED";
  // A phone stops watching its position for a hidden page, so showing it starts over.
  const sharing = isWorking && !isReplaced && (visible.value ? "shown" : "hidden");
  useEffect(() => (sharing ? shareLocation() : undefined), [sharing]);
  useEffect(() => (isWorking ? stayAwake() : undefined), [isWorking]);
}

/** Rings until a question that has a deadline is answered. */
function useRinging(questions: string): void {
  useEffect(() => {
    if (!questions) return undefined;
    const timer = setInterval(ring, ringEveryMs);
    setTimeout(() => clearInterval(timer), longestRingMs);
    return () => clearInterval(timer);
  }, [questions]);
}

function App(): JSX.Element {
  const screen = useRef<HTMLDivElement>(null);
  const unacknowledged = jobs.value.filter((job) => job.acknowledgeDeadline).map((job) => job.orderId);
  const questions = [...openOffers.value.map(({ id }) => id), ...unacknowledged];
  const news = [...new Set(saved.value.news.map(topicOf))];
  const cards = jobs.value.map((job) => `${job.orderId} ${isOnRun(job) ? stopsOf(job)[0].kind : job.state}`);
  useWorkingPhone();
  useRinging(questions.join());
  useAdditions([...questions, ...news], ring);
  useAdditions(questions, () => {
    tab.value = "work";
    screen.current?.querySelector(".offer, .unacknowledged")?.scrollIntoView({ block: "nearest" });
  });
  usePausedTaps(JSON.stringify([questions, news, cards]));
  return (
    <main class="phone courier">
      <header class="row spread">
        <h1 class="brand">{saved.value.courier?.displayName ?? t("Courier")}</h1>
        {work.value && !suspended.value && <Availability state={work.value} />}
      </header>
      <div class="screen" key={tab.value} ref={screen}>
        <Screen />
      </div>
      <Dock />
    </main>
  );
}

function Page(): JSX.Element {
  if (signedIn.value) return <App />;
  const opening = courierKey() !== "" && courierKey() !== openKey.value;
  return opening ? <Spinner /> : <SignIn />;
}

startWorker();
ignoreDoubleTaps();
void startSession("courier").then(() => {
  startWork();
  render(<Page />, document.body);
});
