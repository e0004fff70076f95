-- A state.db of format 1, dumped. Never edit it: every later release must open it.
BEGIN TRANSACTION;
CREATE TABLE tieout_answers (
	sequence INTEGER NOT NULL,
	id VARCHAR(255) NOT NULL,
	thread_id VARCHAR(255) NOT NULL,
	created_at DATETIME NOT NULL,
	context JSON NOT NULL,
	answer JSON NOT NULL,
	events JSON NOT NULL,
	PRIMARY KEY (sequence),
	UNIQUE (id),
	FOREIGN KEY(thread_id) REFERENCES tieout_threads (id)
);
INSERT INTO "tieout_answers" VALUES(1,'a','t','2027-01-01 09:48:06.945873','{"turn": 1}','{"id": "a", "thread_id": "t", "question": "Zo\u00eb?", "elapsed_ms": 1.0, "status": "answered", "route": "parser", "text": "a", "reading": "", "tables": [], "citations": [], "chart": null, "suggestions": []}','[{"type": "plan", "route": "parser", "steps": []}]');
CREATE TABLE tieout_format (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT tieout_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "tieout_format" VALUES('1');
CREATE TABLE tieout_threads (
	id VARCHAR(255) NOT NULL,
	owner VARCHAR(255) NOT NULL,
	created_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "tieout_threads" VALUES('t','owner','2027-01-01 09:48:06.945873');
CREATE TABLE tieout_words (
	word VARCHAR(255) NOT NULL,
	definition JSON NOT NULL,
	taught_by VARCHAR(255) NOT NULL,
	taught_at DATETIME NOT NULL,
	PRIMARY KEY (word)
);
INSERT INTO "tieout_words" VALUES('whale','{"over": 1}','owner','2027-01-01 09:48:06.948127');
CREATE INDEX ix_tieout_answers_thread_id ON tieout_answers (thread_id);
COMMIT;
