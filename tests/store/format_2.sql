-- A state.db of format 2, dumped. Never edit it: every later release must open it.
BEGIN TRANSACTION;
CREATE TABLE tieout_answers (
	sequence INTEGER NOT NULL,
	id VARCHAR(255) NOT NULL,
	thread_id VARCHAR(255) NOT NULL,
	created_at DATETIME NOT NULL,
	context JSON NOT NULL,
	answer JSON NOT NULL,
	events JSON NOT NULL, searched TEXT, scope VARCHAR(64) DEFAULT '' NOT NULL, verdict VARCHAR(16), "plan" JSON,
	PRIMARY KEY (sequence),
	UNIQUE (id),
	FOREIGN KEY(thread_id) REFERENCES tieout_threads (id)
);
INSERT INTO "tieout_answers" VALUES(1,'a','t','2027-01-01 09:48:06.945873','{"turn": 1}','{"id": "a", "thread_id": "t", "question": "Zo\u00eb?", "elapsed_ms": 1.0, "status": "answered", "route": "parser", "text": "a", "reading": "", "tables": [], "citations": [], "chart": null, "suggestions": []}','[{"type": "plan", "route": "parser", "steps": []}]','zoe?','',NULL,NULL);
CREATE TABLE tieout_audit (
	sequence INTEGER NOT NULL,
	at DATETIME NOT NULL,
	name VARCHAR(255) NOT NULL,
	role VARCHAR(255),
	via VARCHAR(16) NOT NULL,
	action VARCHAR(32) NOT NULL,
	request TEXT NOT NULL,
	outcome TEXT NOT NULL,
	sql JSON NOT NULL,
	answer_id VARCHAR(255),
	PRIMARY KEY (sequence)
);
INSERT INTO "tieout_audit" VALUES(1,'2027-01-02 04:50:59.832160','owner',NULL,'','sql','select 1','done','["SELECT 1"]',NULL);
CREATE TABLE tieout_format (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT tieout_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "tieout_format" VALUES('2');
CREATE TABLE tieout_keys (
	id VARCHAR(32) NOT NULL,
	digest VARCHAR(64) NOT NULL,
	name VARCHAR(255) NOT NULL,
	role VARCHAR(255),
	admin BOOLEAN NOT NULL,
	created_at DATETIME NOT NULL,
	revoked_at DATETIME,
	PRIMARY KEY (id),
	UNIQUE (digest)
);
INSERT INTO "tieout_keys" VALUES('3187b3a6','f8d8e5f5c256210056be9b256162f776a58d2c8be684ac3d170879281376fbf8','ana','emea',0,'2027-01-02 04:50:59.829682',NULL);
CREATE TABLE tieout_plans (
	answer_id VARCHAR(255) NOT NULL,
	owner VARCHAR(255) NOT NULL,
	role VARCHAR(255) NOT NULL,
	state VARCHAR(16) NOT NULL,
	asked VARCHAR(64) NOT NULL,
	gist VARCHAR(64) NOT NULL,
	changed_at DATETIME NOT NULL,
	"plan" JSON NOT NULL,
	PRIMARY KEY (answer_id)
);
CREATE TABLE tieout_sessions (
	digest VARCHAR(64) NOT NULL,
	key_id VARCHAR(32),
	expires_at DATETIME NOT NULL,
	PRIMARY KEY (digest),
	FOREIGN KEY(key_id) REFERENCES tieout_keys (id)
);
CREATE TABLE tieout_threads (
	id VARCHAR(255) NOT NULL,
	owner VARCHAR(255) NOT NULL,
	created_at DATETIME NOT NULL, updated_at DATETIME, title TEXT, searched TEXT, pin JSON,
	PRIMARY KEY (id)
);
INSERT INTO "tieout_threads" VALUES('t','owner','2027-01-01 09:48:06.945873','2027-01-01 09:48:06.945873','Zoë?',NULL,NULL);
INSERT INTO "tieout_threads" VALUES('5e33d46838a24dd8bb1638e3baf1bd5b','owner','2027-01-02 04:50:59.835486','2027-01-02 04:50:59.835486','Whales','whales','{"question": "how many whales", "context": {}, "answer_id": "a"}');
CREATE TABLE tieout_words (
	word VARCHAR(255) NOT NULL,
	definition JSON NOT NULL,
	taught_by VARCHAR(255) NOT NULL,
	taught_at DATETIME NOT NULL,
	PRIMARY KEY (word)
);
INSERT INTO "tieout_words" VALUES('whale','{"over": 1}','owner','2027-01-01 09:48:06.948127');
CREATE INDEX ix_tieout_answers_thread_id ON tieout_answers (thread_id);
CREATE INDEX ix_tieout_threads_owner ON tieout_threads (owner);
CREATE INDEX ix_tieout_plans_asked ON tieout_plans (asked);
CREATE INDEX ix_tieout_plans_gist ON tieout_plans (gist);
CREATE INDEX ix_tieout_plans_role ON tieout_plans (role);
CREATE INDEX ix_tieout_audit_name ON tieout_audit (name);
COMMIT;
