CREATE TABLE "audit_events" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"account_id" text COLLATE "C" NOT NULL,
	"workspace_id" text COLLATE "C",
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"action" text NOT NULL,
	"actor_type" text NOT NULL,
	"actor_id" text NOT NULL,
	"profile_id" text COLLATE "C",
	"address" text NOT NULL,
	"request_id" text NOT NULL,
	"target_id" text,
	"target_name" text,
	"fields" jsonb NOT NULL,
	"details" jsonb NOT NULL
);
--> statement-breakpoint
ALTER TABLE "audit_events" ADD CONSTRAINT "audit_events_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "audit_events_by_account" ON "audit_events" USING btree ("account_id","id");--> statement-breakpoint
CREATE INDEX "audit_events_by_target" ON "audit_events" USING btree ("target_id","id");--> statement-breakpoint
CREATE INDEX "assignments_by_tool" ON "assignments" USING btree ("tool_id");--> statement-breakpoint
CREATE INDEX "memory_layers_by_subject" ON "memory_layers" USING btree ("subject_id");--> statement-breakpoint
CREATE INDEX "feedback_by_labels" ON "feedback" USING gin ("labels" jsonb_path_ops) WITH (fastupdate=false) WHERE "feedback"."labels" <> '{}';--> statement-breakpoint
CREATE INDEX "feedback_by_sentiment" ON "feedback" USING btree ("agent_id",sign("score"),"id");--> statement-breakpoint
CREATE INDEX "objectives_by_labels" ON "objectives" USING gin ("labels" jsonb_path_ops) WITH (fastupdate=false) WHERE "objectives"."labels" <> '{}';--> statement-breakpoint
CREATE INDEX "objectives_by_profile" ON "objectives" USING btree ("profile_id","id");--> statement-breakpoint
CREATE INDEX "objectives_by_state" ON "objectives" USING btree ("workspace_id","state","id");--> statement-breakpoint
CREATE INDEX "objectives_by_widget" ON "objectives" USING btree ("widget_id","id") WHERE "objectives"."widget_id" is not null;--> statement-breakpoint
CREATE INDEX "objectives_by_session" ON "objectives" USING btree ("widget_session_id","id") WHERE "objectives"."widget_session_id" is not null;--> statement-breakpoint
CREATE INDEX "objectives_by_visitor" ON "objectives" USING btree ("subject_id","widget_id","last_active_at","id") WHERE "objectives"."widget_id" is not null;--> statement-breakpoint
CREATE INDEX "webhook_deliveries_by_labels" ON "webhook_deliveries" USING gin ("labels" jsonb_path_ops) WITH (fastupdate=false) WHERE "webhook_deliveries"."labels" <> '{}';--> statement-breakpoint
CREATE INDEX "webhook_deliveries_by_type" ON "webhook_deliveries" USING btree ("agent_id","event_type","id");--> statement-breakpoint
CREATE INDEX "tenants_by_labels" ON "tenants" USING gin ("labels" jsonb_path_ops) WITH (fastupdate=false) WHERE "tenants"."labels" <> '{}';--> statement-breakpoint
CREATE INDEX "widget_sessions_by_widget" ON "widget_sessions" USING btree ("widget_id","id");--> statement-breakpoint
CREATE INDEX "widget_sessions_by_end" ON "widget_sessions" USING btree ("workspace_id","revoked","expires_at");--> statement-breakpoint
CREATE INDEX "widget_sessions_by_labels" ON "widget_sessions" USING gin ("labels" jsonb_path_ops) WITH (fastupdate=false) WHERE "widget_sessions"."labels" <> '{}';