ALTER TABLE "files" ADD COLUMN "case_id" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "files" ADD CONSTRAINT "files_case_id_cases_id_fk" FOREIGN KEY ("case_id") REFERENCES "public"."cases"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "files_by_case" ON "files" USING btree ("case_id") WHERE "files"."case_id" is not null;