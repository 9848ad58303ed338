// The dashboard: each part draws itself from the store.

import "../sign-in.js";
import { connect } from "./api.js";
import "./banner.js";
import "./controls.js";
import "./crop.js";
import "./panes.js";
import "./preview.js";
import "./takeover.js";
import "./timeline.js";

connect();
