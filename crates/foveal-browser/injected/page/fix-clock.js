// Stops the clock of a page or a worker.

/** @param {number | null} time In milliseconds since 1970, or null to let the clock run again. */
export function fixClock(time) {
  const [scope, key] = [/** @type {any} */ (globalThis), Symbol.for("foveal.clock")];
  if (scope[key]) return void (scope[key].time = time);
  if (time === null) return;
  const clock = { time: /** @type {number | null} */ (time) };
  Object.defineProperty(scope, key, { value: clock });
  const [RealDate, realNow] = [Date, Date.now];
  const now = () => clock.time ?? realNow();
  RealDate.now = new Proxy(realNow, { apply: now });
  RealDate.prototype.constructor = scope.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
    apply: () => new RealDate(now()).toString(),
  });

  const formats = /** @type {any} */ (Intl.DateTimeFormat.prototype);
  const [formatOf, { formatToParts }] = [Object.getOwnPropertyDescriptor(formats, "format")?.get, formats];
  Object.defineProperty(formats, "format", {
    get() {
      return (date = now()) => formatOf?.call(this)(date);
    },
  });
  formats.formatToParts = function (date = now()) {
    return formatToParts.call(this, date);
  };

  const { Temporal } = scope;
  if (!Temporal) return;
  const instant = () => Temporal.Instant.fromEpochMilliseconds(now());
  const zoned = (zone = Temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(Temporal.Now, { instant, zonedDateTimeISO: zoned });
  for (const kind of ["DateTime", "Date", "Time"]) {
    Temporal.Now[`plain${kind}ISO`] = (/** @type {string} */ zone) => zoned(zone)[`toPlain${kind}`]();
  }
}
