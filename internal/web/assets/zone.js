// Sends the browser's time zone with a new request, because the due date is counted in that zone.
"use strict";

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.id === "request") formData.set("zone", -new Date().getTimezoneOffset());
}, true);
