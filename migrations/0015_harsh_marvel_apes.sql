ALTER TABLE "evaluation_cases" ADD COLUMN "widget_session_id" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "cases" ADD COLUMN "widget_session_id" text COLLATE "C";