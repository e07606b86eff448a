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
ALTER TABLE "cases" ADD CONSTRAINT "cases_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cases" ADD CONSTRAINT "cases_suite_id_suites_id_fk" FOREIGN KEY ("suite_id") REFERENCES "public"."suites"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cases" ADD CONSTRAINT "cases_tenant_id_tenants_id_fk" FOREIGN KEY ("tenant_id") REFERENCES "public"."tenants"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cases" ADD CONSTRAINT "cases_subject_id_subjects_id_fk" FOREIGN KEY ("subject_id") REFERENCES "public"."subjects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "suites" ADD CONSTRAINT "suites_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "suites" ADD CONSTRAINT "suites_agent_id_agents_id_fk" FOREIGN KEY ("agent_id") REFERENCES "public"."agents"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "cases_by_parent" ON "cases" USING btree ("suite_id","id");--> statement-breakpoint
CREATE UNIQUE INDEX "cases_by_external_id" ON "cases" USING btree ("suite_id","external_id");--> statement-breakpoint
CREATE UNIQUE INDEX "cases_by_objective" ON "cases" USING btree ("suite_id","objective_id");--> statement-breakpoint
CREATE INDEX "cases_by_workspace" ON "cases" USING btree ("workspace_id");--> statement-breakpoint
CREATE INDEX "cases_by_tenant" ON "cases" USING btree ("tenant_id") WHERE "cases"."tenant_id" is not null;--> statement-breakpoint
CREATE INDEX "cases_by_subject" ON "cases" USING btree ("subject_id") WHERE "cases"."subject_id" is not null;--> statement-breakpoint
CREATE INDEX "suites_by_parent" ON "suites" USING btree ("workspace_id","id");--> statement-breakpoint
CREATE UNIQUE INDEX "suites_by_external_id" ON "suites" USING btree ("workspace_id","external_id");--> statement-breakpoint
CREATE INDEX "suites_by_agent" ON "suites" USING btree ("agent_id");