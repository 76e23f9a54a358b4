// The pig that sits by the table.

import { picture } from "../dom.js";

const MARKUP = `
  <ellipse cx="102" cy="148" rx="72" ry="9" fill="#000" opacity=".2"/>
  <g class="body">
    <path class="curl" d="M166 88c14 2 24-5 22-15-2-9-14-7-12 2 1 7 12 8 19 1" fill="none" stroke="#f4a3b0" stroke-width="5.5" stroke-linecap="round"/>
    <g stroke-linecap="round" stroke-width="19">
      <path d="M88 120v16M150 116v20" stroke="#e993a3"/><path d="M66 120v20M131 120v20" stroke="#f7b0ba"/>
    </g>
    <path d="M56.5 141h19q-1 9-9.5 9t-9.5-9ZM121.5 141h19q-1 9-9.5 9t-9.5-9Z" fill="#a9495f"/>
    <ellipse cx="110" cy="91" rx="60" ry="43" fill="#f7b0ba"/>
    <path d="M112 57q30 0 44 21" fill="none" stroke="#fdd5d9" stroke-width="6" stroke-linecap="round"/>
    <g fill="#ee97a6"><ellipse cx="143" cy="98" rx="11" ry="9"/><circle cx="127" cy="112" r="4.5"/></g>
    <path d="M34 103q32 30 70-6l2 10q-10 14-27 19l-9 15-12-15q-16-3-26-14Z" fill="#f5b93c" stroke="#f5b93c" stroke-width="3" stroke-linejoin="round"/>
    <g stroke-width="8" stroke-linejoin="round">
      <path d="M24 52l-7-31 30 11ZM98 52l7-31-30 11Z" fill="#f4a3b0" stroke="#f4a3b0"/>
      <path d="M27 42l-3-13 12 5ZM95 42l3-13-12 5Z" fill="#e57f93" stroke="#e57f93" stroke-width="4"/>
    </g>
    <ellipse cx="61" cy="72" rx="47" ry="42" fill="#fcc4ca"/>
    <g fill="#f2667c" opacity=".35"><ellipse cx="27" cy="82" rx="8" ry="5.5"/><ellipse cx="92" cy="82" rx="8" ry="5.5"/></g>
    <ellipse cx="58" cy="81" rx="19" ry="13.5" fill="#ee8fa0"/>
    <path d="M51.5 78v6M64.5 78v6" stroke="#a9495f" stroke-width="5.5" stroke-linecap="round"/>
    <path d="M50 100q9 7 18 0" fill="none" stroke="#4a2c2a" stroke-width="2.4" stroke-linecap="round"/>
    <g class="eyes">
      <ellipse cx="39" cy="63" rx="4.6" ry="5.6" fill="#4a2c2a"/><ellipse cx="79" cy="63" rx="4.6" ry="5.6" fill="#4a2c2a"/>
      <circle cx="40.5" cy="61" r="1.6" fill="#fff"/><circle cx="80.5" cy="61" r="1.6" fill="#fff"/>
    </g>
  </g>`;

export const mascot = () => picture("mascot", "0 0 200 160", MARKUP);
