// Runs every test of the page in Chromium.
import "./views.test.js";
import "./figures.test.js";
import "./place.test.js";
import "./spike.test.js";
import { finish } from "./suite.js";

await finish();
