CREATE TABLE "evaluation_cases" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"evaluation_id" text COLLATE "C" NOT NULL,
	"source_id" text COLLATE "C" NOT NULL,
	"source_external_id" text,
	"name" text,
	"task" text,
	"tenant_id" text COLLATE "C",
	"subject_id" text COLLATE "C",
	"widget_session_id" text COLLATE "C",
	"digest" text NOT NULL,
	"content" "bytea"
);
--> statement-breakpoint
CREATE TABLE "evaluations" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"account_id" text COLLATE "C" NOT NULL,
	"profile_id" text COLLATE "C" NOT NULL,
	"external_id" text,
	"labels" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"workspace_id" text COLLATE "C" NOT NULL,
	"agent_id" text COLLATE "C" NOT NULL,
	"suite_id" text COLLATE "C",
	"variation_id" text COLLATE "C" NOT NULL,
	"spec" text NOT NULL,
	"setup" text NOT NULL,
	"sealed_secrets" "bytea",
	"idempotency_key_hash" text,
	"body_hash" text,
	"state" text DEFAULT 'EVALUATION_STATE_RUNNING' NOT NULL,
	"state_message" text DEFAULT '' NOT NULL,
	"cost_cents" double precision DEFAULT 0 NOT NULL,
	"cost_unknown" boolean DEFAULT false NOT NULL,
	"passed" boolean,
	"finished_at" timestamp (3) with time zone,
	"is_purged" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "trials" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"account_id" text COLLATE "C" NOT NULL,
	"profile_id" text COLLATE "C" NOT NULL,
	"external_id" text,
	"labels" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"workspace_id" text COLLATE "C" NOT NULL,
	"evaluation_id" text COLLATE "C" NOT NULL,
	"case_id" text COLLATE "C" NOT NULL,
	"is_baseline" boolean NOT NULL,
	"number" integer NOT NULL,
	"state" text DEFAULT 'TRIAL_STATE_PENDING' NOT NULL,
	"objective_id" text COLLATE "C",
	"allowance_cents" double precision,
	"is_open" boolean DEFAULT false NOT NULL,
	"judging_until" timestamp (3) with time zone,
	"faults" integer DEFAULT 0 NOT NULL,
	"findings" text,
	"mocked_calls" integer DEFAULT 0 NOT NULL,
	"assumed_approvals" integer DEFAULT 0 NOT NULL,
	"model_calls" integer DEFAULT 0 NOT NULL,
	"cost_cents" double precision DEFAULT 0 NOT NULL,
	"model_ms" double precision DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "forks" (
	"objective_id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"ancestors" text NOT NULL,
	"widget_session_id" text COLLATE "C"
);
--> statement-breakpoint
CREATE TABLE "inherited_files" (
	"objective_id" text COLLATE "C" NOT NULL,
	"file_id" text COLLATE "C" NOT NULL,
	CONSTRAINT "inherited_files_objective_id_file_id_pk" PRIMARY KEY("objective_id","file_id")
);
--> statement-breakpoint
CREATE TABLE "scenarios" (
	"objective_id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"content" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "cases" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"account_id" text COLLATE "C" NOT NULL,
	"profile_id" text COLLATE "C" NOT NULL,
	"external_id" text,
	"labels" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"name" text NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"workspace_id" text COLLATE "C" NOT NULL,
	"suite_id" text COLLATE "C" NOT NULL,
	"spec" "bytea" NOT NULL,
	"objective_id" text COLLATE "C",
	"tenant_id" text COLLATE "C",
	"subject_id" text COLLATE "C",
	"widget_session_id" text COLLATE "C",
	"spec_bytes" integer NOT NULL,
	"needs_checks" boolean NOT NULL,
	"task" text,
	"score" double precision
);
--> statement-breakpoint
CREATE TABLE "suites" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"account_id" text COLLATE "C" NOT NULL,
	"profile_id" text COLLATE "C" NOT NULL,
	"external_id" text,
	"labels" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"name" text NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"workspace_id" text COLLATE "C" NOT NULL,
	"spec" "bytea" NOT NULL,
	"agent_id" text COLLATE "C" NOT NULL,
	"judge_model_id" text COLLATE "C"
);
--> statement-breakpoint
ALTER TABLE "variations" ADD COLUMN "replaced" text;--> statement-breakpoint
ALTER TABLE "files" ADD COLUMN "case_id" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "objectives" ADD COLUMN "is_replay" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "evaluation_cases" ADD CONSTRAINT "evaluation_cases_evaluation_id_evaluations_id_fk" FOREIGN KEY ("evaluation_id") REFERENCES "public"."evaluations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "evaluation_cases" ADD CONSTRAINT "evaluation_cases_tenant_id_tenants_id_fk" FOREIGN KEY ("tenant_id") REFERENCES "public"."tenants"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "evaluation_cases" ADD CONSTRAINT "evaluation_cases_subject_id_subjects_id_fk" FOREIGN KEY ("subject_id") REFERENCES "public"."subjects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "evaluations" ADD CONSTRAINT "evaluations_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "trials" ADD CONSTRAINT "trials_evaluation_id_evaluations_id_fk" FOREIGN KEY ("evaluation_id") REFERENCES "public"."evaluations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "trials" ADD CONSTRAINT "trials_case_id_evaluation_cases_id_fk" FOREIGN KEY ("case_id") REFERENCES "public"."evaluation_cases"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forks" ADD CONSTRAINT "forks_objective_id_objectives_id_fk" FOREIGN KEY ("objective_id") REFERENCES "public"."objectives"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "inherited_files" ADD CONSTRAINT "inherited_files_objective_id_objectives_id_fk" FOREIGN KEY ("objective_id") REFERENCES "public"."objectives"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "inherited_files" ADD CONSTRAINT "inherited_files_file_id_files_id_fk" FOREIGN KEY ("file_id") REFERENCES "public"."files"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "scenarios" ADD CONSTRAINT "scenarios_objective_id_objectives_id_fk" FOREIGN KEY ("objective_id") REFERENCES "public"."objectives"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cases" ADD CONSTRAINT "cases_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cases" ADD CONSTRAINT "cases_suite_id_suites_id_fk" FOREIGN KEY ("suite_id") REFERENCES "public"."suites"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cases" ADD CONSTRAINT "cases_tenant_id_tenants_id_fk" FOREIGN KEY ("tenant_id") REFERENCES "public"."tenants"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cases" ADD CONSTRAINT "cases_subject_id_subjects_id_fk" FOREIGN KEY ("subject_id") REFERENCES "public"."subjects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "suites" ADD CONSTRAINT "suites_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "suites" ADD CONSTRAINT "suites_agent_id_agents_id_fk" FOREIGN KEY ("agent_id") REFERENCES "public"."agents"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "evaluation_cases_by_evaluation" ON "evaluation_cases" USING btree ("evaluation_id","source_id");--> statement-breakpoint
CREATE INDEX "evaluation_cases_by_tenant" ON "evaluation_cases" USING btree ("tenant_id") WHERE "evaluation_cases"."tenant_id" is not null;--> statement-breakpoint
CREATE INDEX "evaluation_cases_by_subject" ON "evaluation_cases" USING btree ("subject_id") WHERE "evaluation_cases"."subject_id" is not null;--> statement-breakpoint
CREATE INDEX "evaluations_by_parent" ON "evaluations" USING btree ("workspace_id","id");--> statement-breakpoint
CREATE UNIQUE INDEX "evaluations_by_external_id" ON "evaluations" USING btree ("workspace_id","external_id");--> statement-breakpoint
CREATE UNIQUE INDEX "evaluations_by_idempotency_key" ON "evaluations" USING btree ("workspace_id","idempotency_key_hash");--> statement-breakpoint
CREATE INDEX "evaluations_unpurged" ON "evaluations" USING btree ("finished_at") WHERE not "evaluations"."is_purged";--> statement-breakpoint
CREATE INDEX "trials_by_evaluation" ON "trials" USING btree ("evaluation_id","id");--> statement-breakpoint
CREATE INDEX "trials_by_case" ON "trials" USING btree ("case_id");--> statement-breakpoint
CREATE INDEX "trials_pending" ON "trials" USING btree ("evaluation_id","id") WHERE "trials"."state" = 'TRIAL_STATE_PENDING';--> statement-breakpoint
CREATE INDEX "trials_open" ON "trials" USING btree ("evaluation_id") WHERE "trials"."is_open";--> statement-breakpoint
CREATE INDEX "forks_by_session" ON "forks" USING btree ("widget_session_id") WHERE "forks"."widget_session_id" is not null;--> statement-breakpoint
CREATE INDEX "inherited_files_by_file" ON "inherited_files" USING btree ("file_id");--> statement-breakpoint
CREATE INDEX "cases_by_parent" ON "cases" USING btree ("suite_id","id");--> statement-breakpoint
CREATE UNIQUE INDEX "cases_by_external_id" ON "cases" USING btree ("suite_id","external_id");--> statement-breakpoint
CREATE UNIQUE INDEX "cases_by_objective" ON "cases" USING btree ("suite_id","objective_id");--> statement-breakpoint
CREATE INDEX "cases_by_workspace" ON "cases" USING btree ("workspace_id");--> statement-breakpoint
CREATE INDEX "cases_by_tenant" ON "cases" USING btree ("tenant_id") WHERE "cases"."tenant_id" is not null;--> statement-breakpoint
CREATE INDEX "cases_by_subject" ON "cases" USING btree ("subject_id") WHERE "cases"."subject_id" is not null;--> statement-breakpoint
CREATE INDEX "suites_by_parent" ON "suites" USING btree ("workspace_id","id");--> statement-breakpoint
CREATE UNIQUE INDEX "suites_by_external_id" ON "suites" USING btree ("workspace_id","external_id");--> statement-breakpoint
CREATE INDEX "suites_by_agent" ON "suites" USING btree ("agent_id");--> statement-breakpoint
ALTER TABLE "files" ADD CONSTRAINT "files_case_id_cases_id_fk" FOREIGN KEY ("case_id") REFERENCES "public"."cases"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "files_by_case" ON "files" USING btree ("case_id") WHERE "files"."case_id" is not null;--> statement-breakpoint
CREATE INDEX "objectives_by_variation" ON "objectives" USING btree ("variation_id","id") WHERE not "objectives"."is_replay";--> statement-breakpoint
CREATE INDEX "objectives_replays" ON "objectives" USING btree ("workspace_id","id") WHERE "objectives"."is_replay";