import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Job } from "../api/types.gen";
import { t } from "../shared/text";
import { Button, Dialog, Field, Form, Notice } from "../shared/ui";
import { act, attach, proofTaken } from "./work";

// Small enough for a poor network, and for several to wait in the browser's storage.
const photoPixels = 1280;

async function shrink(photo: File): Promise<string> {
  const image = await createImageBitmap(photo);
  const scale = Math.min(1, photoPixels / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(image.width * scale);
  canvas.height = Math.ceil(image.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/jpeg", 0.7);
}

function SignaturePad({ onChange }: { onChange(dataUrl: string): void }): JSX.Element {
  const pad = useRef<HTMLCanvasElement>(null);
  const draw = (event: PointerEvent): void => {
    const pen = pad.current?.getContext("2d");
    if (!pen || event.buttons !== 1) return;
    if (event.type === "pointerdown") pen.beginPath();
    const scale = pen.canvas.width / pen.canvas.clientWidth;
    pen.lineWidth = 3;
    pen.lineTo(event.offsetX * scale, event.offsetY * scale);
    pen.stroke();
  };
  const clear = (): void => {
    pad.current?.getContext("2d")?.reset();
    onChange("");
  };
  return (
    <div>
      <div class="row spread">
        <small>{t("Recipient's signature")}</small>
        <Button kind="quiet" onClick={clear}>
          {t("Clear")}
        </Button>
      </div>
      <canvas
        ref={pad}
        class="signature"
        width={600}
        height={240}
        onPointerDown={draw}
        onPointerMove={draw}
        onPointerUp={(event) => onChange(event.currentTarget.toDataURL())}
      />
    </div>
  );
}

export function Handover({ job, onClose }: { job: Job; onClose(): void }): JSX.Element {
  const [pin, setPin] = useState("");
  const [signature, setSignature] = useState("");
  const [unreadable, setUnreadable] = useState(false);
  const { orderId, requiredProof: needs } = job;
  const hasPhoto = proofTaken.value.includes(`${orderId} photos`);
  const lacksSignature = needs?.signature && !proofTaken.value.includes(`${orderId} signatures`);
  const askForPhoto = needs?.photo ? t("Take a photo") : t("Add a photo (optional)");
  const takePhoto = async (photo: File | undefined): Promise<void> => {
    const dataUrl = photo && (await shrink(photo).catch(() => ""));
    setUnreadable(dataUrl === "");
    if (dataUrl) attach({ orderId, folder: "photos", dataUrl });
  };
  const finish = async (): Promise<void> => {
    if (signature) attach({ orderId, folder: "signatures", dataUrl: signature });
    act({ deliver: { orderId, pin } });
    onClose();
  };
  return (
    <Dialog title={t("Deliver {0}", job.number)} onClose={onClose}>
      <Form
        submit={t("Confirm delivery")}
        disabled={(needs?.photo && !hasPhoto) || (lacksSignature && !signature)}
        onSubmit={finish}
      >
        {needs?.pin && (
          <Field
            label={t("Recipient's PIN")}
            inputMode="numeric"
            required
            maxLength={12}
            value={pin}
            onChange={setPin}
          />
        )}
        <label class="button">
          {hasPhoto ? `✓ ${t("Photo taken")}` : askForPhoto}
          <input
            class="unseen"
            type="file"
            accept="image/*"
            capture="environment"
            onChange={(event) => takePhoto(event.currentTarget.files?.[0])}
          />
        </label>
        {unreadable && <Notice tone="bad">{t("That file is not a picture that this browser can read.")}</Notice>}
        {lacksSignature && <SignaturePad onChange={setSignature} />}
      </Form>
    </Dialog>
  );
}
