import type { ApiError } from "../api/client";
import type { Wording } from "./phrases/phrases";
import { clock, duration, inLanguage } from "./text";

const busy: Wording = [
  "The server is busy. Try again in a moment.",
  "服务器繁忙，请稍后重试。",
  "El servidor está ocupado. Inténtalo de nuevo en un momento.",
];

const unavailable: Wording = [
  "The server cannot do this just now. Try again in a moment.",
  "服务器暂时无法处理，请稍后重试。",
  "El servidor no puede hacerlo ahora. Inténtalo de nuevo en un momento.",
];

const badPosition: Wording = [
  "Your phone's position is not precise enough. Move into the open.",
  "手机定位不够准确，请到开阔处。",
  "La ubicación de tu teléfono no es lo bastante precisa. Sal a un lugar abierto.",
];

const oldPosition: Wording = [
  "Your phone's position is out of date. Check its location setting and its clock.",
  "手机定位已过期，请检查定位设置和时间。",
  "La ubicación de tu teléfono está desactualizada. Revisa su ajuste de ubicación y su reloj.",
];

/** Every reason that the server gives. A test compares these with its source. */
export const reasons: Record<string, Wording> = {
  ACCOUNT_CHANGED: [
    "Your role or your cities have changed.",
    "你的角色或城市已变更。",
    "Tu rol o tus ciudades han cambiado.",
  ],
  ADDRESS_DOUBTFUL: [
    "That address is not certain. Confirm it on the map.",
    "该地址不确定，请在地图上确认。",
    "Esa dirección no es segura. Confírmala en el mapa.",
  ],
  ADDRESS_NOT_FOUND: [
    "That address was not found. Paste a full map link, or mark it on the map.",
    "找不到该地址。请粘贴完整的地图链接，或在地图上标出。",
    "No se encontró esa dirección. Pega un enlace completo del mapa o márcala en el mapa.",
  ],
  BOOKS_NOT_OPENED: [
    "Open the books first, under Finance.",
    "请先在“财务”中开账。",
    "Abre primero los libros, en Finanzas.",
  ],
  BRANCH_CLOSED: ["That branch is closed at that time.", "该门店此时不营业。", "Esa sucursal está cerrada a esa hora."],
  CODE_NOT_SENT: [
    "The code could not be sent. Check where it goes, and try again.",
    "验证码发送失败，请核对后重试。",
    "No se pudo enviar el código. Revisa el destino e inténtalo de nuevo.",
  ],
  CODE_REQUIRED: [
    "Enter the code from your authenticator app.",
    "请输入身份验证器中的验证码。",
    "Escribe el código de tu aplicación de autenticación.",
  ],
  GEOCODER_UNAVAILABLE: [
    "Addresses cannot be looked up just now. Try again, or mark the place on the map.",
    "暂时无法查询地址。请重试，或在地图上标出。",
    "Ahora no se pueden buscar direcciones. Inténtalo de nuevo o marca el lugar en el mapa.",
  ],
  LAST_ADMIN: [
    "This is the last admin. Another admin must have signed in first.",
    "这是最后一位管理员，请先让另一位管理员登录。",
    "Es el último administrador. Antes debe haber entrado otro administrador.",
  ],
  LINK_EXPIRED: [
    "This link has been used, or has expired. Ask for a new one.",
    "链接已使用或已过期，请索取新链接。",
    "Este enlace ya se usó o ha caducado. Pide uno nuevo.",
  ],
  MERCHANT_SUSPENDED: [
    "This merchant is suspended, and cannot place orders.",
    "该商家已被暂停，无法下单。",
    "Este comercio está suspendido y no puede hacer pedidos.",
  ],
  NOT_INVITED: [
    "You have no account here. Ask an admin for one.",
    "你在这里没有账号，请联系管理员。",
    "No tienes cuenta aquí. Pide una a un administrador.",
  ],
  NOT_SET_UP: [
    "This server is not set up for that.",
    "服务器未配置此功能。",
    "Este servidor no está configurado para eso.",
  ],
  PROVIDER_REFUSED: [
    "Signing in with the provider did not work. Try again.",
    "通过身份提供方登录失败，请重试。",
    "No se pudo iniciar sesión con el proveedor. Inténtalo de nuevo.",
  ],
  SHIFTS_OVERLAP: [
    "A courier would have two shifts at once.",
    "同一骑手的班次有重叠。",
    "Un repartidor tendría dos turnos a la vez.",
  ],
  SIGN_IN_FAILED: [
    "The email address or the password is wrong.",
    "邮箱或密码不正确。",
    "El correo o la contraseña no son correctos.",
  ],
  TOO_MANY_GUESSES: [
    "Too many wrong tries. Wait a while, or reset the password.",
    "错误次数过多，请稍后再试或重置密码。",
    "Demasiados intentos fallidos. Espera un rato o restablece la contraseña.",
  ],
  WRONG_CODE: [
    "The code is wrong, or has been used. Wait for the next.",
    "验证码错误或已使用，请等待下一个。",
    "El código es incorrecto o ya se usó. Espera al siguiente.",
  ],
  WRONG_PASSWORD: ["That is not your password.", "密码不正确。", "Esa no es tu contraseña."],
  ALREADY_EXISTS: ["That already exists.", "已存在。", "Eso ya existe."],
  ALREADY_YOURS: ["This order is already yours.", "这单已经是你的了。", "Este pedido ya es tuyo."],
  COURIER_FULL: [
    "The limit of jobs at once is reached.",
    "同时配送单数已达上限。",
    "Se alcanzó el límite de pedidos a la vez.",
  ],
  COURIER_SUSPENDED: [
    "You are suspended. Ask your dispatcher.",
    "你已被停用，请联系调度员。",
    "Tu cuenta está suspendida. Habla con tu despachador.",
  ],
  CREDIT_LIMIT: [
    "This order would pass the merchant's credit limit. A payment is needed first.",
    "此订单将超出商家的信用额度，请先付款。",
    "Este pedido superaría el límite de crédito del comercio. Hace falta un pago antes.",
  ],
  CURSOR_EXPIRED: ["Those events are no longer kept.", "这些事件已不再保留。", "Esos eventos ya no se conservan."],
  DATABASE_UNAVAILABLE: unavailable,
  FILES_DENIED: [
    "The server cannot store files. The operator must mend that.",
    "服务器无法保存文件，需要运营方修复。",
    "El servidor no puede guardar archivos. El operador debe arreglarlo.",
  ],
  FILES_UNAVAILABLE: unavailable,
  FIX_IMPLAUSIBLE: badPosition,
  FIX_INACCURATE: badPosition,
  FIX_OFF_DUTY: [
    "Your position is not kept while you are offline.",
    "离线时不会保存你的位置。",
    "Tu ubicación no se guarda mientras estás desconectado.",
  ],
  FIX_OUTDATED: oldPosition,
  FIX_STALE: oldPosition,
  IDEMPOTENCY_KEY_REUSED: [
    "This was already sent, with other details.",
    "此请求已提交过，但内容不同。",
    "Esto ya se envió, con otros datos.",
  ],
  IDENTITY_PROVIDER_UNAVAILABLE: unavailable,
  ILLEGAL_TRANSITION: [
    "That cannot be done at this stage of the order.",
    "订单当前状态不能这样操作。",
    "Eso no se puede hacer en esta etapa del pedido.",
  ],
  INTERNAL: unavailable,
  INVALID_ARGUMENT: [
    "Something that was entered is not valid.",
    "填写的内容有误。",
    "Alguno de los datos no es válido.",
  ],
  JOB_REASSIGNED: ["This is no longer your job.", "这单已不归你配送。", "Este pedido ya no es tuyo."],
  LIMIT_REACHED: [
    "No more can be added: the limit is reached.",
    "已达上限，无法再添加。",
    "No se pueden añadir más: se alcanzó el límite.",
  ],
  NO_EXCHANGE_RATE: [
    "There is no exchange rate for that currency.",
    "没有该币种的汇率。",
    "No hay tipo de cambio para esa moneda.",
  ],
  MORE_THAN_HELD: [
    "That is more than is held or owed.",
    "金额超过持有或应付的数额。",
    "Es más de lo que se tiene o se debe.",
  ],
  NOT_ELIGIBLE: ["This order cannot be taken.", "无法接这一单。", "No se puede tomar este pedido."],
  NOT_FOUND: ["That was not found.", "未找到。", "No se ha encontrado."],
  NOTHING_TO_TRY: [
    "That day has nothing to play.",
    "那一天没有可模拟的内容。",
    "Ese día no tiene nada que reproducir.",
  ],
  OFFER_CLOSED: ["The offer is no longer open.", "邀约已关闭。", "La oferta ya no está disponible."],
  OFFER_EXPIRED: ["The offer ran out.", "邀约已超时。", "La oferta ha caducado."],
  ORDER_CANCELLED: ["The order was cancelled.", "订单已取消。", "El pedido se canceló."],
  ORDER_TAKEN: ["Another courier took the order.", "订单已被其他骑手接走。", "Otro repartidor tomó el pedido."],
  OVERLOADED: busy,
  PERMISSION_DENIED: [
    "You are not allowed to do this.",
    "你没有权限执行此操作。",
    "No tienes permiso para hacer esto.",
  ],
  PIN_LOCKED: [
    "Too many wrong PINs. Ask your dispatcher.",
    "收货码错误次数过多，请联系调度员。",
    "Demasiados PIN incorrectos. Habla con tu despachador.",
  ],
  PIN_REQUIRED: [
    "This order needs the recipient's PIN.",
    "此订单需要收货码。",
    "Este pedido requiere el PIN del destinatario.",
  ],
  QUOTE_EXPIRED: [
    "The price has expired. Ask for it again.",
    "报价已过期，请重新询价。",
    "El precio ha caducado. Vuelve a pedirlo.",
  ],
  QUOTE_MISMATCH: ["The price was for another trip.", "报价与此行程不符。", "El precio era para otro trayecto."],
  RATE_LIMITED: busy,
  SERVER_STOPPING: unavailable,
  STREAM_REPLACED: [
    "You are signed in on another phone or tab.",
    "你已在另一台手机或标签页登录。",
    "Has iniciado sesión en otro teléfono o pestaña.",
  ],
  STREAM_STALLED: ["The connection was too slow.", "网络太慢。", "La conexión era demasiado lenta."],
  TOKEN_EXPIRED: ["Your sign-in has expired.", "登录已过期。", "Tu acceso ha caducado."],
  TOKEN_INVALID: ["Your sign-in is not valid.", "登录凭证无效。", "Tu acceso no es válido."],
  TOKEN_REVOKED: ["You have been signed out.", "你已被退出登录。", "Se ha cerrado tu sesión."],
  TRIAL_RUNNING: [
    "Another trial is running, or this one took too long.",
    "另一个模拟正在进行，或本次模拟超时。",
    "Hay otra prueba en curso, o esta tardó demasiado.",
  ],
  VERSION_CONFLICT: [
    "Conflict: this was changed while you were looking at it. Check it, and try again.",
    "冲突：内容在你查看期间已被修改，请核对后重试。",
    "Conflicto: esto cambió mientras lo mirabas. Revísalo e inténtalo de nuevo.",
  ],
  WRONG_PIN: ["That is not the PIN.", "收货码不正确。", "Ese no es el PIN."],
  ZONE_IN_USE: ["The zone is still in use.", "该区域仍在使用中。", "La zona todavía está en uso."],
  ZONE_PAUSED: ["That zone takes no orders just now.", "该区域暂停接单。", "Esa zona no acepta pedidos por ahora."],
};

/** The rules that keep a courier from an order, worded to fit the courier or a colleague. */
const exclusions: Record<string, Wording> = {
  EXCLUSION_CASH_LIMIT: [
    "It would mean carrying more cash than the limit. Hand some in first.",
    "携带现金将超过上限，请先交款。",
    "Supondría llevar más efectivo del permitido. Hay que entregar una parte antes.",
  ],
  EXCLUSION_HAD_IT: [
    "A courier who has left a job cannot take it again.",
    "放弃过的订单不能再接。",
    "Quien deja un pedido no puede volver a tomarlo.",
  ],
  EXCLUSION_NOT_ONLINE: [
    "Only a courier who is online can take it.",
    "只有在线的骑手才能接单。",
    "Solo puede tomarlo quien está en línea.",
  ],
  EXCLUSION_OFF_SHIFT: ["The shift has ended.", "班次已结束。", "El turno ha terminado."],
  EXCLUSION_OTHER_VEHICLE: [
    "The order asks for another vehicle.",
    "订单要求其他车型。",
    "El pedido requiere otro vehículo.",
  ],
  EXCLUSION_OTHER_ZONE: ["The pickup is in another zone.", "取货地在其他区域。", "La recogida está en otra zona."],
  EXCLUSION_STALE: oldPosition,
  EXCLUSION_TOO_FAR: ["The pickup is too far away.", "距离取货地太远。", "La recogida está demasiado lejos."],
  EXCLUSION_TOO_HEAVY: [
    "The order is too heavy for the vehicle.",
    "订单超出车辆载重。",
    "El pedido pesa demasiado para el vehículo.",
  ],
};

const timestamp = /\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)/g;

// As Go writes a long duration, such as "8h0m0s".
const hoursAndMinutes = /\b(\d+)h(\d+)m\d+s\b/g;

/** Shows the timestamps and the hours in a sentence of the server's as any others are shown. */
export function withPlainTimes(said: string): string {
  return said
    .replace(timestamp, (time) => clock(time, "date"))
    .replace(hoursAndMinutes, (_, hours, minutes) => duration(3600 * Number(hours) + 60 * Number(minutes)));
}

// A field's path, an enum's value, a regular expression or JSON.
const forProgrammers = /\w_\w|\w\[\d|regex|[{}^`]/;

// Their messages have figures and names that their translations lack.
const detailed = [
  "INVALID_ARGUMENT",
  "ALREADY_EXISTS",
  "CREDIT_LIMIT",
  "LIMIT_REACHED",
  "MORE_THAN_HELD",
  "NOT_FOUND",
  "ZONE_IN_USE",
  "ZONE_PAUSED",
];

/** Returns the server's own message, in English, if a person can use it. */
export function detailOf(error: ApiError): string {
  if (!detailed.includes(error.reason) && !error.retryable) return "";
  const said = error.message.startsWith(error.field) ? error.message.slice(error.field.length) : error.message;
  const plain = withPlainTimes(said.replace(/^:? /, ""));
  return forProgrammers.test(plain) ? "" : plain.replace(/^(is|has|must|needs|cannot) /, "It $1 ");
}

/** Says what went wrong, in the reader's language. The server's own message is in English, for programmers. */
export function explain(error: ApiError): string {
  const wording = exclusions[error.cause] ?? reasons[error.reason];
  // What has no reason comes from the network or from the page itself, which words it.
  return wording ? inLanguage(wording) : error.message;
}
