ALTER TABLE "widget_sessions" ADD COLUMN "released" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "widget_sessions" ADD COLUMN "displaced" boolean DEFAULT false NOT NULL;
