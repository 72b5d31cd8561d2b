<trace-toc><run number="1"><info><summary><start-date>2023-11-14T22:13:20.123Z</start-date><duration>2.001</duration></summary></info><data><table schema="time-profile"/></data></run></trace-toc>
